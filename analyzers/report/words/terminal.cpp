#include "analyzers/report/words/terminal.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <boost/locale/encoding_utf.hpp>
#include <cstdlib>

namespace gapscope {
namespace {

using boost::locale::conv::utf_to_utf;

// Below these, wrapping would leave a word or two on each line, so lines overflow instead.
constexpr size_t kNarrowestTerminal = 50;
constexpr size_t kNarrowestText = 20;

// Bytes that are not UTF-8 are dropped.
std::u32string decoded(std::string_view text) { return utf_to_utf<char32_t>(text.data(), text.data() + text.size()); }

// C0 and C1 controls, line separators, and the marks that reverse the direction of text.
bool acts_on_terminal(char32_t c) {
  return c < 0x20 || (c >= 0x7f && c < 0xa0) || (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
}

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

}  // namespace

std::string printable(std::string_view text) {
  std::u32string characters = decoded(text);
  std::replace_if(characters.begin(), characters.end(), acts_on_terminal, U'\ufffd');
  return utf_to_utf<char>(characters);
}

size_t display_width(std::string_view text) { return decoded(text).size(); }

std::string shortened(std::string_view text, size_t limit) {
  const std::u32string characters = decoded(text);
  return utf_to_utf<char>(characters.size() <= limit ? characters : characters.substr(0, limit - 1) + U"…");
}

TerminalStyle TerminalStyle::of(int descriptor) {
  TerminalStyle style;
  if (isatty(descriptor) == 0) return style;
  style.colour = variable("NO_COLOR").empty() && variable("TERM") != "dumb";
  winsize size{};
  if (ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col > 0) {
    style.width = std::clamp<size_t>(size.ws_col - 1, kNarrowestTerminal, style.width);
  }
  return style;
}

std::string TerminalStyle::paint(std::string_view text, Ink ink) const {
  static constexpr const char* kCodes[] = {"", "1", "2", "32", "33", "1;31", "36"};
  if (!colour || ink == Ink::kPlain) return printable(text);
  return std::string("\x1b[") + kCodes[static_cast<int>(ink)] + "m" + printable(text) + "\x1b[0m";
}

std::string TerminalStyle::paragraph(std::string_view text, size_t indent, size_t hang, Ink ink) const {
  std::u32string rest = decoded(text);
  std::string lines;
  for (size_t margin = indent; !rest.empty(); margin = indent + hang) {
    const size_t room = width > margin + kNarrowestText ? width - margin : kNarrowestText;
    size_t cut = rest.size() <= room ? rest.size() : rest.rfind(U' ', room);
    if (cut == std::u32string::npos) cut = std::min(rest.find(U' '), rest.size());
    lines += std::string(margin, ' ') + paint(utf_to_utf<char>(rest.substr(0, cut)), ink) + "\n";
    rest.erase(0, cut + 1);
  }
  return lines;
}

}  // namespace gapscope
