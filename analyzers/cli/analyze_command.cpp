#include <fmt/core.h>

#include "analyzers/causes/cause.h"
#include "analyzers/cli/analysis_options.h"
#include "analyzers/cli/gate.h"
#include "analyzers/cli/many_traces.h"
#include "analyzers/cli/output.h"
#include "analyzers/cli/progress.h"
#include "analyzers/cli/report_formats.h"
#include "analyzers/diagnose/pipeline/add_survey.h"
#include "analyzers/diagnose/pipeline/analyze.h"
#include "analyzers/render/json/report_json.h"
#include "analyzers/render/json/survey_json.h"
#include "collectors/events/events.h"
#include "collectors/load/load.h"

namespace gapscope {
namespace {

void declare_options(CommandOptions& options) {
  auto add = options.add();
  add("format", value_named("FORMAT"),
      ("one of " + report_format_names() + "; the default follows -o's extension, or is text").c_str());
  add("output,o", value_named("FILE"), "write the report to FILE");
  add("all", "show every finding in full, not just one screen");
  add("gap", value_named<int64_t>("N"), "show what each thread did during gap N; gaps are numbered in order of time");
  add("min-gap", value_named("TIME")->default_value("1ms"),
      "list and number only gaps at least this long; findings still count every gap");
  add("events", value_named<std::vector<std::string>>("FILE"),
      "also use the host events in this CSV, JSON Lines or JVM GC log; may be repeated");
  add("machine", value_named("FILE"),
      "add the machine details that an nsys trace lacks, from this JSON output of 'gapscope probe'");
  add("ncu", value_named("FILE"), "read kernels' counters from this CSV; the report gives the ncu command");
  add("each", value_named("FOLDER"),
      "write a small report of each trace to FOLDER, to merge later; under mpirun or srun the tasks split the traces");
  add("node-local", "with --each: each node has its own traces, and splits them among its own tasks");
  add("no-source", "leave source code out of the report, for sharing it");
  add("fail-above", value_named("PERCENT"), "exit 1 if the job hung, or a GPU idles for more than PERCENT of the time");
  declare_trace_options(options);
}

AnalysisOptions analysis_options(const CommandOptions& options) {
  AnalysisOptions analysis = trace_options(options);
  analysis.min_gap = *options.duration("min-gap");
  if (analysis.min_gap < 0) options.fail("--min-gap cannot be negative");
  if (const auto gap = options.get<int64_t>("gap")) analysis.stories = {*gap};
  if (const auto csv = options.get<std::string>("ncu")) analysis.kernel_profiles = read_kernel_profiles(*csv);
  return analysis;
}

std::vector<std::string> event_logs(const CommandOptions& options) {
  return options.get<std::vector<std::string>>("events").value_or(std::vector<std::string>{});
}

// Everything that the options add to a trace, and the way from its file to its report. If `kept` is given, the trace is
// left there, for the formats that write it out.
AnalyzeFile trace_analyzer(const CommandOptions& options, const AnalysisOptions& analysis, Trace* kept) {
  const auto probe_file = options.get<std::string>("machine");
  std::set<std::string> causes;
  for (const Topic& topic : cause_topics()) causes.emplace(topic.id);
  return [&options, &analysis, kept, causes,
          survey = probe_file ? read_survey(*probe_file) : machine::Survey{}](const std::filesystem::path& file) {
    Progress progress;
    Trace trace = load_trace(file, load_options(options, progress));
    add_survey(trace, survey);
    for (const std::string& log : event_logs(options)) add_logged_events(log, causes, trace);
    progress("Analysing the gaps", 1);
    Report report = analyze(trace, analysis);
    report.trace = file.filename();
    if (options.has("no-source")) report.remove_source();
    if (kept != nullptr) *kept = std::move(trace);
    return report;
  };
}

void refuse_options_that_do_not_apply(const CommandOptions& options, const Files& files) {
  const auto refuse = [&](std::initializer_list<const char*> names, const std::string& why) {
    for (const char* name : names) {
      if (options.has(name)) options.fail(fmt::format("--{} {}", name, why));
    }
  };
  if (files.empty()) options.fail("name a trace");
  if (files.size() > 1) refuse({"gap", "events"}, "works on one trace, but several were given");
  if (std::any_of(files.begin(), files.end(), is_saved_report)) {
    refuse({"gap", "from", "to", "skip-warm-up", "nvtx", "device", "min-gap", "events", "machine", "ncu", "each"},
           "needs the trace itself, not its report");
  }
  if (options.has("each")) {
    refuse({"output", "format", "gap", "fail-above"}, "cannot be used with --each, which writes small JSON reports");
  } else {
    refuse({"node-local"}, "needs --each");
  }
}

}  // namespace

int run_analyze(const Arguments& arguments) {
  CommandOptions options(
      "analyze", "TRACE... [options]",
      "Finds the gaps in a GPU trace, and says what caused them and what to change.\n"
      "TRACE is an Nsight Systems report (.nsys-rep, .qdrep) or its SQLite export, a PyTorch profiler trace\n"
      "(.json), a JAX or TensorFlow trace (.xplane.pb), an nvprof database, a recording of 'gapscope record',\n"
      "or a saved JSON report. A trace may be compressed with gzip, xz or zstd.\n"
      "Several traces, or a folder of them, are treated as the ranks of one job.",
      "  gapscope analyze run.nsys-rep\n"
      "  gapscope analyze run.nsys-rep --from 2s --gap 3\n"
      "  gapscope analyze run.sqlite --events gc.log -o report.html\n"
      "  mpirun gapscope analyze traces/ --each reports/ && gapscope analyze reports/");
  declare_options(options);
  if (!options.parse(arguments)) return 0;
  const ReportFormat& format = choose_report_format(options);
  AnalysisOptions analysis = analysis_options(options);
  format.prepare(options, analysis);
  const std::optional<double> limit = gate_limit(options);
  const Files files = files_named(options.operands());
  refuse_options_that_do_not_apply(options, files);
  Trace trace;
  Trace* const only_trace = files.size() == 1 && !is_saved_report(files[0]) ? &trace : nullptr;
  const AnalyzeFile analyze_file = trace_analyzer(options, analysis, only_trace);
  if (const auto folder = options.get<std::string>("each")) {
    write_rank_reports(files, analyze_file, *folder, options.has("node-local"));
    return 0;
  }

  std::vector<std::string> inputs = event_logs(options);
  inputs.insert(inputs.end(), files.begin(), files.end());
  for (const char* option : {"machine", "ncu"}) inputs.push_back(options.get<std::string>(option).value_or(""));
  const Output output(options.get<std::string>("output"), inputs);
  Report report = files.size() > 1            ? report_of_job(files, analyze_file, analysis.jobs)
                  : is_saved_report(files[0]) ? read_json_report(files[0])
                                              : analyze_file(files[0]);
  if (options.has("no-source")) report.remove_source();  // of saved reports too
  output.write([&](std::ostream& out) {
    format.write(report,
                 {output.style(), options.has("all"), only_trace, analysis.scope.window,
                  options.get<int64_t>("gap").value_or(0)},
                 out);
  });
  return limit ? gate_result(idle_failures(report, *limit)) : 0;
}

}  // namespace gapscope
