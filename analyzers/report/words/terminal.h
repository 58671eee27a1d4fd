#pragma once

#include <string>
#include <string_view>

namespace gapscope {

// The text with everything that a terminal would act on (controls, direction overrides) replaced, and without bytes
// that are not UTF-8. All text from a trace passes through here before it is shown.
std::string printable(std::string_view text);

// In characters; wide ones count as one.
size_t display_width(std::string_view text);

// At most `limit` characters, ending in an ellipsis if it was cut.
std::string shortened(std::string_view text, size_t limit);

enum class Ink { kPlain, kBold, kDim, kGood, kWarning, kBad, kAccent };

struct TerminalStyle {
  bool colour = false;
  size_t width = 118;

  // The style for this descriptor: colour only on a terminal, and never with NO_COLOR.
  static TerminalStyle of(int descriptor);

  // printable(text), in colour if that is on.
  std::string paint(std::string_view text, Ink ink) const;

  // printable(text) broken into lines after `indent` spaces; later lines get `hang` more. Ends in a newline.
  std::string paragraph(std::string_view text, size_t indent = 0, size_t hang = 0, Ink ink = Ink::kPlain) const;
};

}  // namespace gapscope
