#pragma once

#include <ostream>
#include <string_view>

#include "analyzers/cli/options.h"
#include "analyzers/report/report.h"
#include "analyzers/words/terminal.h"

namespace gapscope {

struct RenderOptions {
  TerminalStyle style;
  bool everything = false;
};

struct ReportFormat {
  std::string_view name;
  std::string_view extension;
  void (*write)(const Report&, const RenderOptions&, std::ostream&);
};

std::string report_format_names();

// By --format, else by the ending of --output, else text.
const ReportFormat& choose_report_format(const CommandOptions& options);

}  // namespace gapscope
