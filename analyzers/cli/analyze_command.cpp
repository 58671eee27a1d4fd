#include <fmt/core.h>

#include "analyzers/cli/options.h"
#include "analyzers/cli/output.h"
#include "analyzers/cli/progress.h"
#include "analyzers/cli/report_formats.h"
#include "analyzers/pipeline/analyze.h"
#include "analyzers/probe/add_probe.h"
#include "analyzers/probe/probe_report.h"
#include "collectors/load/load.h"
#include "collectors/support/parallel.h"

namespace gapscope {
namespace {

void declare_options(CommandOptions& options) {
  auto add = options.add();
  add("format", value_named("FORMAT"),
      ("one of " + report_format_names() + "; by default text, or as -o's ending says").c_str());
  add("output,o", value_named("FILE"), "write the report to FILE");
  add("all", "show every finding in full, not just one screen");
  add("gap", value_named<int64_t>("N"),
      "tell the story of gap N, thread by thread; gaps are numbered in order of time");
  add("from", value_named("TIME"), "leave out what is before TIME on the trace's clock, such as 1.5s");
  add("to", value_named("TIME"), "leave out what is after TIME");
  add("nvtx", value_named("NAME"), "only the time inside NVTX ranges of this name");
  add("device", value_named<int64_t>("N"), "only this CUDA device");
  add("min-gap", value_named("TIME")->default_value("1ms"),
      "list and number the gaps from this length; findings count all");
  add("machine", value_named("FILE"), "add the facts in this JSON from 'gapscope probe', which an nsys trace lacks");
  add("ncu", value_named("FILE"), "read kernels' counters from this CSV; the report gives the ncu command");
  add("nsys", value_named("PATH"), "the nsys that exports a .nsys-rep, if it is not found");
  add("jobs,j", value_named<int>("N"), "threads to use; by default one for each CPU, up to 16");
}

AnalysisOptions analysis_options(const CommandOptions& options) {
  AnalysisOptions analysis;
  analysis.scope.window = {options.duration("from").value_or(-kForever), options.duration("to").value_or(kForever)};
  if (analysis.scope.window.empty()) options.fail("--from must be before --to");
  analysis.scope.range = options.get<std::string>("nvtx");
  analysis.scope.device = options.get<int64_t>("device");
  analysis.min_gap = *options.duration("min-gap");
  if (analysis.min_gap < 0) options.fail("--min-gap cannot be negative");
  if (const auto gap = options.get<int64_t>("gap")) analysis.stories = {*gap};
  const int jobs = options.get<int>("jobs").value_or(std::min(16U, available_cpus()));
  if (jobs < 1 || jobs > 256) options.fail("--jobs takes 1 to 256");
  analysis.jobs = jobs;
  if (const auto csv = options.get<std::string>("ncu")) analysis.kernel_profiles = read_kernel_profiles(*csv);
  return analysis;
}

}  // namespace

int run_analyze(const Arguments& arguments) {
  CommandOptions options("analyze", "TRACE [options]",
                         "Finds the gaps in a GPU trace, and says what caused them and what to change.\n"
                         "TRACE is an Nsight Systems report (.nsys-rep, .qdrep) or its SQLite export.",
                         "  gapscope analyze run.nsys-rep\n"
                         "  gapscope analyze run.nsys-rep --from 2s --gap 3\n"
                         "  gapscope analyze run.sqlite -o report.json");
  declare_options(options);
  if (!options.parse(arguments)) return 0;
  if (options.operands().size() != 1) options.fail("name one trace");
  const std::filesystem::path file = options.operands().front();
  const ReportFormat& format = choose_report_format(options);
  const AnalysisOptions analysis = analysis_options(options);
  const auto probe_file = options.get<std::string>("machine");
  const machine::Probe probe = probe_file ? read_probe(*probe_file) : machine::Probe{};
  std::vector<std::string> inputs = options.operands();
  for (const char* option : {"machine", "ncu"}) inputs.push_back(options.get<std::string>(option).value_or(""));
  const Output output(options.get<std::string>("output"), inputs);

  Report report;
  {
    Progress progress;
    Trace trace = load_trace(file, {analysis.jobs, options.get<std::string>("nsys").value_or(""), std::ref(progress)});
    add_probe(trace, probe);
    progress("Following the gaps", 1);
    report = analyze(trace, analysis);
  }
  report.trace = file.filename();
  output.write([&](std::ostream& out) { format.write(report, {output.style(), options.has("all")}, out); });
  return 0;
}

}  // namespace gapscope
