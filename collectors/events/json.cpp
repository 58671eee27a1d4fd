// JSON Lines, or the same objects over several lines or in one array. Numbers are kept as they are written.
#include <fmt/core.h>
#include <simdjson.h>

#include <algorithm>

#include "collectors/events/log.h"

namespace gapscope::events {
namespace {

Entry entry_of(simdjson::ondemand::object object, size_t line) {
  using simdjson::ondemand::json_type;
  Entry entry{line};
  for (auto field : object) {
    const std::string_view key = field.unescaped_key();
    const auto heading = heading_named(key);
    if (!heading) continue;
    simdjson::ondemand::value value = field.value();
    const json_type type = value.type();
    if (type == json_type::null) continue;
    Cell& cell = entry.cells[heading->field];
    if (type != json_type::string && type != json_type::number) {
      throw LogError(line, fmt::format("'{}' is neither text nor a number", key));
    }
    if (!cell.text.empty() && heading->field == kThread) continue;  // a thread's id and its name
    if (!cell.text.empty()) throw LogError(line, fmt::format("'{}' repeats an earlier key of the same meaning", key));
    const std::string_view text = type == json_type::string ? value.get_string().value() : value.raw_json_token();
    cell = {std::string(trimmed(text)), heading->scale};
  }
  return entry;
}

// The length of the object that `text` begins with.
size_t object_length(std::string_view text, size_t line) {
  constexpr int kDeepestNesting = 64;
  int depth = 0;
  bool quoted = false;
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (quoted && c == '\\') ++at;
    quoted ^= c == '"';
    if (quoted) continue;
    depth += c == '{' || c == '[' ? 1 : c == '}' || c == ']' ? -1 : 0;
    if (depth == 0) return at + 1;
    if (depth > kDeepestNesting) throw LogError(line, fmt::format("is nested over {} levels deep", kDeepestNesting));
  }
  throw LogError(line, "its JSON object does not end; is the file cut short?");
}

}  // namespace

bool is_json(std::string_view text) {
  text = trimmed(text);
  if (text.starts_with('[')) text = trimmed(text.substr(1));
  return text.starts_with('{') || text == "]";
}

Log read_json(std::string_view text) {
  Log log;
  simdjson::ondemand::parser parser;
  const bool in_array = trimmed(text).starts_with('[');
  if (in_array && !trimmed(text).ends_with(']')) throw LogError("its JSON array does not end; is the file cut short?");
  size_t line = 1;
  const auto take = [&](size_t length) {
    const std::string_view taken = text.substr(0, length);
    line += std::count(taken.begin(), taken.end(), '\n');
    text.remove_prefix(taken.size());
    return taken;
  };
  while (take(text.find_first_not_of(in_array ? " \t\n,[]" : " \t\n,")), !text.empty()) {
    const size_t first_line = line;
    if (!text.starts_with('{')) throw LogError(line, "is not a JSON object");
    const simdjson::padded_string object(take(object_length(text, line)));
    try {
      simdjson::ondemand::document document = parser.iterate(object);
      log.add(entry_of(document.get_object(), first_line));
    } catch (const simdjson::simdjson_error& error) {
      throw LogError(first_line, fmt::format("is not valid JSON ({})", error.what()));
    }
  }
  return log;
}

}  // namespace gapscope::events
