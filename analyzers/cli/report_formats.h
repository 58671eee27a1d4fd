#pragma once

#include <ostream>
#include <string_view>

#include "analyzers/cli/options.h"
#include "analyzers/pipeline/analyze.h"
#include "analyzers/words/terminal.h"

namespace gapscope {

struct RenderOptions {
  TerminalStyle style;
  bool everything = false;
  const Trace* trace = nullptr;  // that the report was made from, if there is just one
  const AnalysisOptions* analysis = nullptr;
};

struct ReportFormat {
  std::string_view name;
  // Asks the analysis for what this format shows beyond a plain report.
  void (*prepare)(const CommandOptions&, AnalysisOptions&);
  void (*write)(const Report&, const RenderOptions&, std::ostream&);
};

std::string report_format_names();

// By --format, else by the ending of --output, else "text". The name is not checked.
std::string format_asked_for(const CommandOptions& options);

const ReportFormat& choose_report_format(const CommandOptions& options);

// For a page that shows this many runs.
void prepare_for_page(size_t runs, AnalysisOptions& analysis);

}  // namespace gapscope
