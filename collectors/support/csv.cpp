#include "collectors/support/csv.h"

#include <boost/tokenizer.hpp>

namespace gapscope {

std::optional<std::vector<std::string>> take_csv_record(std::string_view& text, char separator) {
  // Boost takes every quote for markup unless it is escaped. In CSV a quote is text where it is doubled, or in the
  // middle of a cell that has none around it.
  constexpr char kEscape = '\\';
  std::string record;
  bool quoted = false;
  bool cell_begins = true;
  size_t end = 0;
  for (; end < text.size() && (quoted || text[end] != '\n'); ++end) {
    const char c = text[end];
    const bool doubled = quoted && text.substr(end).starts_with("\"\"");
    const bool markup = c == '"' && !doubled && (quoted || cell_begins);
    if (c == kEscape || (c == '"' && !markup)) record += kEscape;
    record += c;
    end += doubled ? 1 : 0;
    quoted = quoted != markup;
    cell_begins = c == separator || (cell_begins && c == ' ');
  }
  if (quoted) return std::nullopt;
  text.remove_prefix(std::min(end + 1, text.size()));
  const boost::tokenizer cells(record, boost::escaped_list_separator<char>(kEscape, separator, '"'));
  return std::vector<std::string>(cells.begin(), cells.end());
}

}  // namespace gapscope
