#include "analyzers/cli/analysis_options.h"

#include "collectors/support/parallel.h"

namespace gapscope {

void declare_trace_options(CommandOptions& options) {
  auto add = options.add();
  add("from", value_named("TIME"), "leave out what is before TIME on the trace's clock, such as 1.5s");
  add("to", value_named("TIME"), "leave out what is after TIME");
  add("nvtx", value_named("NAME"), "only the time inside NVTX ranges of this name");
  add("device", value_named<int64_t>("N"), "only this CUDA device");
  add("nsys", value_named("PATH"), "the nsys that exports a .nsys-rep, if it is not found");
  add("jobs,j", value_named<int>("N"), "threads to use; by default one for each CPU, up to 16");
}

AnalysisOptions trace_options(const CommandOptions& options) {
  AnalysisOptions analysis;
  analysis.scope.window = {options.duration("from").value_or(-kForever), options.duration("to").value_or(kForever)};
  if (analysis.scope.window.empty()) options.fail("--from must be before --to");
  analysis.scope.range = options.get<std::string>("nvtx");
  analysis.scope.device = options.get<int64_t>("device");
  const int jobs = options.get<int>("jobs").value_or(std::min(16U, available_cpus()));
  if (jobs < 1 || jobs > 256) options.fail("--jobs takes 1 to 256");
  analysis.jobs = jobs;
  return analysis;
}

}  // namespace gapscope
