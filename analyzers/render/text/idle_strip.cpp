#include "analyzers/render/text/idle_strip.h"

#include <fmt/core.h>

#include "analyzers/report/words/quantities.h"

namespace gapscope {

std::string idle_strip(const DeviceSummary& device, const TerminalStyle& style, size_t indent) {
  static constexpr const char* kLevels[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
  constexpr size_t kLegendWidth = 38;
  const Overview overview =
      coarser(device.overview, std::max(style.width, indent + kLegendWidth + 8) - indent - kLegendWidth);
  if (overview.idle.empty()) return "";
  // The scale never magnifies so much that a healthy run looks alarming.
  const int64_t peak = *std::max_element(overview.idle.begin(), overview.idle.end());
  int64_t top = Overview::kWhole / 4;
  while (top < peak) top *= 2;
  std::string strip;
  for (const int64_t idle : overview.idle) strip += idle < 0 ? " " : kLevels[(idle * 7 + top / 2) / top];
  const std::string legend = fmt::format("  {} to {}; █ is {} idle", duration_text(device.start_ns),
                                         duration_text(device.end_ns), percent_text(share_of(top, Overview::kWhole)));
  return std::string(indent, ' ') + style.paint(strip, Ink::kWarning) + style.paint(legend, Ink::kDim) + "\n";
}

}  // namespace gapscope
