// The options of every command that analyses traces.
#pragma once

#include "analyzers/cli/options.h"
#include "analyzers/cli/progress.h"
#include "analyzers/diagnose/pipeline/analyze.h"
#include "collectors/model/load_options.h"

namespace gapscope {

// --from, --to, --nvtx, --device, --nsys and --jobs.
void declare_trace_options(CommandOptions& options);

AnalysisOptions trace_options(const CommandOptions& options);
LoadOptions load_options(const CommandOptions& options, Progress& progress);

}  // namespace gapscope
