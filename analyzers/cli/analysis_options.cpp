#include "analyzers/cli/analysis_options.h"

#include <fmt/core.h>
#include "collectors/support/parallel.h"

namespace gapscope {
namespace {

constexpr unsigned kMostJobsByDefault = 16;
constexpr int kMostJobs = 256;

unsigned jobs_asked_for(const CommandOptions& options) {
  const int jobs = options.get<int>("jobs").value_or(std::min(kMostJobsByDefault, available_cpus()));
  if (jobs < 1 || jobs > kMostJobs) options.fail(fmt::format("--jobs takes 1 to {}", kMostJobs));
  return jobs;
}

}  // namespace

void declare_trace_options(CommandOptions& options) {
  auto add = options.add();
  add("from", value_named("TIME"), "ignore everything before TIME on the trace's clock, such as 1.5s");
  add("to", value_named("TIME"), "ignore everything after TIME");
  add("skip-warm-up", "ignore the warm-up before the main loop reaches its usual speed");
  add("nvtx", value_named("NAME"), "analyse only the time inside NVTX ranges of this name");
  add("device", value_named<int64_t>("N"), "analyse only this CUDA device");
  add("nsys", value_named("PATH"), "the nsys to export a .nsys-rep with, if none is found automatically");
  add("jobs,j", value_named<int>("N"),
      fmt::format("threads to use; by default one for each CPU, up to {}", kMostJobsByDefault).c_str());
}

AnalysisOptions trace_options(const CommandOptions& options) {
  AnalysisOptions analysis;
  analysis.scope.window = {options.duration("from").value_or(-kForever), options.duration("to").value_or(kForever)};
  if (analysis.scope.window.empty()) options.fail("--from must be before --to");
  analysis.skip_warm_up = options.has("skip-warm-up");
  analysis.scope.range = options.get<std::string>("nvtx");
  analysis.scope.device = options.get<int64_t>("device");
  analysis.jobs = jobs_asked_for(options);
  return analysis;
}

LoadOptions load_options(const CommandOptions& options, Progress& progress) {
  return {jobs_asked_for(options), options.get<std::string>("nsys").value_or(""), std::ref(progress)};
}

}  // namespace gapscope
