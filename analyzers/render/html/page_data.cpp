#include "analyzers/render/html/page_data.h"

#include <boost/algorithm/string/replace.hpp>

#include "analyzers/report/words/quantities.h"
#include "analyzers/report/words/terminal.h"

namespace gapscope::html {

std::string shown(std::string_view text, size_t limit) { return printable(shortened(text, limit)); }

Value shown_list(const std::vector<std::string>& texts, size_t most) {
  Value list = Value::array();
  for (size_t i = 0; i < std::min(texts.size(), most); ++i) list.push_back(shown(texts[i]));
  if (texts.size() > most) list.push_back("And " + number_text(static_cast<int64_t>(texts.size() - most)) + " more.");
  return list;
}

Value cost_data(Ns time, Ns whole) {
  const double share = share_of(time, whole);
  return {{"ns", time}, {"time", duration_text(time)}, {"percent", percent_text(share)}, {"share", share}};
}

// Only a '<' can end a script element, and JSON has one only inside a string.
std::string embedded_text(const Value& value) {
  return boost::replace_all_copy(json::text_of(value, -1), "<", "\\u003c");
}

}  // namespace gapscope::html
