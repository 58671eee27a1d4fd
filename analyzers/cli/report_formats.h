#pragma once

#include <ostream>
#include <string_view>

#include "analyzers/cli/options.h"
#include "analyzers/diagnose/pipeline/analyze.h"
#include "analyzers/report/words/terminal.h"

namespace gapscope {

struct RenderOptions {
  TerminalStyle style;
  bool everything = false;
  const Trace* trace = nullptr;  // that the report was made from, if there is just one
  Interval window = kAllTime;    // of that trace
  int64_t gap = 0;               // the number of the one that was asked for
};

struct ReportFormat {
  std::string_view name;
  // Asks the analysis for what this format shows beyond a plain report.
  void (*prepare)(const CommandOptions&, AnalysisOptions&);
  void (*write)(const Report&, const RenderOptions&, std::ostream&);
};

std::string report_format_names();

const ReportFormat& choose_report_format(const CommandOptions& options);

// For a page that shows this many runs.
void prepare_for_page(size_t runs, AnalysisOptions& analysis);

}  // namespace gapscope
