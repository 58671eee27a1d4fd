// From a file's bytes to plain text, and on to the reader of its format.
#include <simdjson.h>

#include <cctype>

#include "collectors/events/log.h"

namespace gapscope::events {
namespace {

void require_utf8_text(std::string_view content) {
  if (content.starts_with("PK\x03\x04")) throw LogError("is a workbook or zip archive; save it as 'CSV UTF-8'");
  if (!simdjson::validate_utf8(content.data(), content.size())) {
    throw LogError("is not UTF-8 text; save it as 'CSV UTF-8', or in PowerShell with -Encoding utf8");
  }
  if (content.find('\0') != std::string_view::npos) {
    throw LogError("holds NUL bytes, as UTF-16 does; save it as UTF-8 text");
  }
}

// East Asian input methods type ASCII's letters and digits as U+FF01 to U+FF5E. Punctuation stays, since a full-width
// comma is no separator.
std::optional<char> narrowed(std::string_view at) {
  if (at.size() < 3 || !(at.starts_with("\xef\xbc") || at.starts_with("\xef\xbd"))) return std::nullopt;
  const int ascii = 0x20 + ((at[1] & 1) << 6) + (at[2] & 0x3f);
  return std::isalnum(ascii) != 0 ? std::optional(static_cast<char>(ascii)) : std::nullopt;
}

// With no byte-order mark, no full-width letters, and "\n" between lines.
std::string plain_text(std::string_view content) {
  if (content.starts_with("\ufeff")) content.remove_prefix(3);
  std::string text;
  text.reserve(content.size());
  for (size_t i = 0; i < content.size(); ++i) {
    if (const auto plain = narrowed(content.substr(i))) {
      text += *plain;
      i += 2;
    } else if (content.substr(i, 2) != "\r\n") {
      text += content[i] == '\r' ? '\n' : content[i];
    }
  }
  return text;
}

}  // namespace

Log read_log(std::string_view content) {
  require_utf8_text(content);
  const std::string text = plain_text(content);
  if (trimmed(text).empty()) throw LogError("is empty");
  return is_json(text) ? read_json(text) : is_gc_log(text) ? read_gc_log(text) : read_csv(text);
}

}  // namespace gapscope::events
