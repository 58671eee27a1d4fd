#include "analyzers/cli/report_formats.h"

#include "analyzers/json/report_json.h"
#include "analyzers/text/text.h"

namespace gapscope {
namespace {

void write_text_report(const Report& report, const RenderOptions& options, std::ostream& out) {
  if (report.stories.empty()) out << report_text(report, options.style, options.everything);
  for (const GapStory& story : report.stories) out << story_text(story, options.style);
}

constexpr ReportFormat kReportFormats[] = {
    {"text", ".txt", write_text_report},
    {"json", ".json", [](const Report& report, const RenderOptions&, std::ostream& out) { write_json(report, out); }},
};

}  // namespace

std::string report_format_names() {
  std::string names;
  for (const ReportFormat& format : kReportFormats) names.append(names.empty() ? "" : ", ").append(format.name);
  return names;
}

const ReportFormat& choose_report_format(const CommandOptions& options) {
  const auto name = options.get<std::string>("format");
  const std::string file = options.get<std::string>("output").value_or("");
  for (const ReportFormat& format : kReportFormats) {
    if (name ? format.name == *name : file.ends_with(format.extension)) return format;
  }
  if (name) options.fail("--format takes one of " + report_format_names());
  return kReportFormats[0];
}

}  // namespace gapscope
