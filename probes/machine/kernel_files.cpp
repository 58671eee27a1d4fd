#include "probes/machine/kernel_files.h"

#include <charconv>
#include <fstream>
#include <sstream>

namespace gapscope::machine {
namespace {

std::string trimmed(const std::string& text) {
  constexpr const char* kPadding = " \t\"";
  const size_t first = text.find_first_not_of(kPadding);
  return first == std::string::npos ? "" : text.substr(first, text.find_last_not_of(kPadding) - first + 1);
}

}  // namespace

std::vector<std::string> lines_of(const std::filesystem::path& file) {
  std::vector<std::string> lines;
  std::ifstream stream(file);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

std::string first_line(const std::filesystem::path& file) {
  std::string line;
  std::getline(std::ifstream(file), line);
  return trimmed(line);
}

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

std::string value_of(const std::filesystem::path& file, std::string_view key) {
  std::ifstream stream(file);
  for (std::string line; std::getline(stream, line);) {
    const size_t mark = line.find_first_of(":=");
    if (mark != std::string::npos && trimmed(line.substr(0, mark)) == key) return trimmed(line.substr(mark + 1));
  }
  return "";
}

std::optional<int64_t> leading_integer(std::string_view text) {
  int64_t value = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), value).ec != std::errc{}) return std::nullopt;
  return value;
}

uint64_t number_at(std::string_view text, size_t index) {
  size_t at = text.find_first_not_of(' ');
  for (; index > 0; --index) at = text.find_first_not_of(' ', text.find(' ', at));
  uint64_t number = 0;
  if (at != std::string_view::npos) std::from_chars(text.data() + at, text.data() + text.size(), number);
  return number;
}

uint64_t number_after(std::string_view text, std::string_view key, size_t index) {
  for (size_t at = text.find(key); at != std::string_view::npos; at = text.find(key, at + 1)) {
    const std::string_view rest = text.substr(at + key.size());
    if ((at == 0 || text[at - 1] == '\n') && rest.starts_with(' ')) return number_at(rest, index);
  }
  return 0;
}

std::string selected_choice(const std::string& choices) {
  const size_t open = choices.find('[');
  return open == std::string::npos ? choices : choices.substr(open + 1, choices.find(']') - open - 1);
}

std::vector<int> expand_list(const std::string& list) {
  std::vector<int> numbers;
  for (const std::string& part : split(list, ',')) {
    const auto first = leading_integer(part);
    const auto last = leading_integer(part.substr(part.find('-') + 1));
    if (!first || !last) continue;
    for (int64_t number = *first; number <= *last; ++number) numbers.push_back(static_cast<int>(number));
  }
  return numbers;
}

void add_text(Facts& facts, const std::string& key, const std::string& text) {
  if (!text.empty()) facts[key] = text;
}

void add_integer(Facts& facts, const std::string& key, const std::string& text, int64_t scale) {
  if (const auto value = leading_integer(text)) facts[key] = *value * scale;
}

}  // namespace gapscope::machine
