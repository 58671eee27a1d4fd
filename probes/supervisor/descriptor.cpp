#include "probes/supervisor/descriptor.h"

#include <charconv>

namespace gapscope::supervisor {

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

}  // namespace gapscope::supervisor
