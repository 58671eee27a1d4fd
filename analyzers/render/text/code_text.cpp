#include "analyzers/render/text/code_text.h"

#include <fmt/core.h>

#include "analyzers/report/folded_stack.h"
#include "collectors/support/text.h"

namespace gapscope {

std::string quoted_lines(const std::vector<LineShare>& lines, const TerminalStyle& style, size_t indent) {
  const auto place_of = [](const LineShare& line) { return printable(base_name(line.location)); };
  const auto code_of = [](const LineShare& line) {
    return printable(line.source.empty() ? "in " + line.function : line.source);
  };
  size_t place_width = 0;
  size_t code_width = 0;
  for (const LineShare& line : lines) {
    place_width = std::max(place_width, display_width(place_of(line)));
    code_width = std::max(code_width, display_width(code_of(line)));
  }
  constexpr size_t kAround = 10;  // the bar and the share
  constexpr size_t kNarrowest = 30;
  code_width = std::min(
      code_width, std::max(style.width, indent + place_width + kAround + kNarrowest) - indent - place_width - kAround);
  std::string text;
  for (const LineShare& line : lines) {
    const std::string place = place_of(line);
    const std::string code = shortened(code_of(line), code_width);
    text += std::string(indent + place_width - display_width(place), ' ') + style.paint(place + " │ ", Ink::kDim) +
            style.paint(code, Ink::kBold);
    if (line.share > 0) {
      text += std::string(code_width - std::min(code_width, display_width(code)), ' ') +
              style.paint(fmt::format("  {:>4.0f}%", 100 * line.share), Ink::kDim);
    }
    text += '\n';
  }
  return text;
}

std::string stack_rows(const Actor& actor, const TerminalStyle& style, size_t indent) {
  std::string text;
  for (const StackRow& row : folded_stack(actor))
    text += std::string(indent, ' ') + style.paint(row.text, row.is_own ? Ink::kBold : Ink::kDim) + "\n";
  return text;
}

}  // namespace gapscope
