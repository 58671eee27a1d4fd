#include "analyzers/render/json/content.h"

#include <fstream>
#include <set>

#include "analyzers/render/json/fields.h"

namespace gapscope {
namespace {

constexpr size_t kHeadBytes = 8192;

// Those read before the text breaks off.
std::set<std::string> outer_json_keys(const std::string& text) {
  std::set<std::string> keys;
  const auto note_key = [&](int depth, json::Value::parse_event_t event, json::Value& parsed) {
    if (depth == 1 && event == json::Value::parse_event_t::key) keys.insert(parsed.get<std::string>());
    return depth == 0;
  };
  std::ignore = json::Value::parse(text, note_key, false);
  return keys;
}

}  // namespace

Content content_of(const std::filesystem::path& file) {
  std::error_code unreadable;
  if (!std::filesystem::is_regular_file(file, unreadable)) return Content::kNotJson;
  std::string head(kHeadBytes, '\0');
  head.resize(std::ifstream(file, std::ios::binary).read(head.data(), std::ssize(head)).gcount());
  const std::set<std::string> keys = outer_json_keys(head);
  if (keys.empty()) return Content::kNotJson;
  if (keys.contains("traceEvents") || keys.contains("schemaVersion") || keys.contains("deviceProperties"))
    return Content::kTrace;
  // Another tool may have sorted the keys, so those that then come first are looked for too.
  if (keys.contains("runs") || keys.contains("candidates")) return Content::kComparison;
  for (const char* key : {"verdict", "devices", "findings", "collectives"}) {
    if (keys.contains(key)) return Content::kReport;
  }
  if (keys.contains("kind") && keys.contains("machine")) return Content::kSurvey;
  return keys.contains("schema") ? Content::kReport : Content::kOtherJson;
}

}  // namespace gapscope
