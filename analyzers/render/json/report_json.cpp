#include "analyzers/render/json/report_json.h"

#include <fmt/core.h>

#include <fstream>

#include "analyzers/render/json/report_fields.h"
#include "collectors/support/error.h"

namespace gapscope {
namespace {

constexpr int kDeepestNesting = 32;
constexpr uintmax_t kLargestReport = 256 << 20;

json::Value parse_json_file(const std::filesystem::path& file) {
  std::ifstream stream(file, std::ios::binary);
  if (!stream) throw FileError(file, "cannot be opened");
  if (std::filesystem::file_size(file) > kLargestReport)
    throw FileError(file, "is over 256 MiB, too large for a report");
  return json::Value::parse(stream, [&](int depth, json::Value::parse_event_t, json::Value&) {
    if (depth > kDeepestNesting) throw FileError(file, "is nested too deeply to be a report");
    return true;
  });
}

}  // namespace

void write_json(const Report& report, std::ostream& out, int indent) {
  out << json::text_of(json::encode(report), indent) << '\n';
}

Report read_json_report(const std::filesystem::path& file) try {
  const json::Value document = parse_json_file(file);
  if (!document.contains("schema") || !document.contains("verdict")) throw FileError(file, "is not a gapscope report");
  if (const auto schema = document["schema"].get<int64_t>(); schema > kReportSchema) {
    throw FileError(file, fmt::format("is a report of schema {}, and this gapscope reads up to {}; update gapscope",
                                      schema, kReportSchema));
  }
  Report report;
  json::decode(document, report);
  for (const ListedGap& gap : report.gaps) {
    if (gap.finding < 0 || gap.finding >= std::ssize(report.findings))
      throw FileError(file, "is damaged: a gap names no finding");
  }
  return report;
} catch (const json::Value::exception& error) {
  throw FileError(file, fmt::format("is cut short or damaged ({:.200})", error.what()));
}

}  // namespace gapscope
