#include "analyzers/cli/report_formats.h"

#include <fmt/core.h>
#include <unistd.h>

#include "analyzers/cli/output.h"
#include "analyzers/render/csv/csv.h"
#include "analyzers/render/html/html.h"
#include "analyzers/render/json/report_json.h"
#include "analyzers/render/perfetto/perfetto.h"
#include "analyzers/render/text/text.h"
#include "analyzers/report/words/quantities.h"

namespace gapscope {
namespace {

void ask_nothing(const CommandOptions&, AnalysisOptions&) {}

// All gaps are listed, and as many as a plain report lists get their own culprit.
void ask_every_gap(const CommandOptions&, AnalysisOptions& analysis) {
  analysis.longest_stories = analysis.most_gaps;
  analysis.most_gaps = UINT32_MAX;
}

void prepare_html(const CommandOptions& options, AnalysisOptions& analysis) {
  const Ns min_gap = analysis.min_gap;
  prepare_for_page(1, analysis);
  // Gaps are numbered among those listed, so --gap must see the list that the text report gave.
  if (options.has("min-gap") || options.has("gap")) analysis.min_gap = min_gap;
}

void prepare_perfetto(const CommandOptions& options, AnalysisOptions& analysis) {
  if (options.get<std::string>("output").value_or("-") == "-" && isatty(STDOUT_FILENO) != 0) {
    options.fail("Perfetto's format is binary; name a file, as in -o run.pftrace");
  }
  ask_every_gap(options, analysis);
}

void write_text_report(const Report& report, const RenderOptions& options, std::ostream& out) {
  if (report.stories.empty()) out << report_text(report, options.style, options.everything);
  for (const GapStory& story : report.stories) out << story_text(story, options.style);
}

void write_html_report(const Report& report, const RenderOptions& options, std::ostream& out) {
  write_html(report, options.gap, out);
}

void write_perfetto_report(const Report& report, const RenderOptions& options, std::ostream& out) {
  write_perfetto(report, options.trace, options.window, out);
}

void write_csv_report(const Report& report, const RenderOptions&, std::ostream& out) {
  write_csv(report, out);
  // A table of nothing but its head would read as if the GPU never idled.
  if (report.gaps.empty() && report.idle_ns() > 0) {
    fmt::print(stderr, "gapscope: {} of idle time is in gaps too short to list; --min-gap 0 lists them all\n",
               duration_text(report.idle_ns()));
  }
}

constexpr ReportFormat kReportFormats[] = {
    {"text", ask_nothing, write_text_report},
    {"json", ask_nothing,
     [](const Report& report, const RenderOptions&, std::ostream& out) { write_json(report, out); }},
    {"html", prepare_html, write_html_report},
    {"perfetto", prepare_perfetto, write_perfetto_report},
    {"csv", ask_every_gap, write_csv_report},
};

}  // namespace

std::string report_format_names() {
  std::string names;
  for (const ReportFormat& format : kReportFormats) names.append(names.empty() ? "" : ", ").append(format.name);
  return names;
}

const ReportFormat& choose_report_format(const CommandOptions& options) {
  const std::string name = format_asked_for(options);
  for (const ReportFormat& format : kReportFormats) {
    if (format.name == name) return format;
  }
  options.fail("--format takes one of " + report_format_names());
}

void prepare_for_page(size_t runs, AnalysisOptions& analysis) {
  // About as much as the page has room for.
  analysis.min_gap = 0;
  analysis.longest_stories = 400 / runs;
  analysis.overview_bins = 16'384;
  analysis.overview_work = 100'000 / runs;
}

}  // namespace gapscope
