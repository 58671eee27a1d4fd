#include "analyzers/report/rank_phrases.h"

#include <fmt/core.h>

#include "analyzers/report/phrases.h"
#include "analyzers/report/words/quantities.h"

namespace gapscope {

std::vector<std::string> rank_lines(const Report& report, bool everything) {
  constexpr size_t kMostListed = 8;
  constexpr size_t kListedOfMany = 4;
  std::vector<size_t> order;
  for (size_t i = 0; i < std::min(report.ranks.size(), report.devices.size()); ++i) order.push_back(i);
  const size_t all = order.size();
  if (!everything && all > kMostListed) {
    const auto weight = [&](size_t i) { return std::pair{report.ranks[i].caused_ns, report.devices[i].idle_ns}; };
    std::stable_sort(order.begin(), order.end(), [&](size_t a, size_t b) { return weight(a) > weight(b); });
    order.resize(kListedOfMany);
  }
  std::vector<std::string> lines;
  for (const size_t i : order) {
    const RankSummary& rank = report.ranks[i];
    std::string line = rank.label + ": " + idle_text(report.devices[i]);
    if (rank.waited_ns > 0) line += fmt::format(", waits {} in collectives", duration_text(rank.waited_ns));
    if (rank.came_late > 0) line += fmt::format(", late for {}", count_text(rank.came_late, "collective"));
    lines.push_back(line);
  }
  if (order.size() < all)
    lines.push_back(fmt::format("and {} more (--all)", number_text(static_cast<int64_t>(all - order.size()))));
  return lines;
}

}  // namespace gapscope
