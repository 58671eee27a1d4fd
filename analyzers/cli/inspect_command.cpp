#include <fmt/format.h>

#include <csignal>
#include <fstream>
#include <iostream>

#include "analyzers/cli/gate.h"
#include "analyzers/cli/inspect_targets.h"
#include "analyzers/cli/many_traces.h"
#include "analyzers/cli/output.h"
#include "analyzers/cli/report_formats.h"
#include "analyzers/diagnose/ranks/merge.h"
#include "analyzers/diagnose/ranks/shares.h"
#include "analyzers/render/json/report_json.h"
#include "collectors/recording/recording.h"
#include "collectors/support/error.h"
#include "collectors/support/parallel.h"
#include "probes/supervisor/inquiries.h"
#include "probes/supervisor/inspection.h"

namespace gapscope {
namespace {

namespace fs = std::filesystem;

constexpr Ns kLongestInspection = 600 * kSecond;
constexpr size_t kGapsInNodeReport = 20;

CommandOptions inspect_options() {
  CommandOptions options(
      "inspect", "[PID...] [options]",
      "Looks at a job that is already running, with all its children, and says why it is stuck or slow. It injects\n"
      "nothing and needs no root. With no PID it finds your GPU job on this machine.",
      "  gapscope inspect\n"
      "  gapscope inspect 4711 --for 10s -o report.html\n"
      "  srun --overlap gapscope inspect -o nodes/  &&  gapscope analyze nodes");
  auto add = options.add();
  add("for", value_named("TIME")->default_value("3s"),
      "how long to sample the job; 0 takes one snapshot of every thread");
  add("format", value_named("FORMAT"),
      ("one of " + report_format_names() + "; the default follows -o's extension, or is text").c_str());
  add("output,o", value_named("PATH"),
      "write the report to this file; a folder ending in / gets one small report for each node");
  add("all", "show every finding, and the stack of each group of threads");
  add("save", value_named("FILE"), "also save the samples as a recording for 'gapscope analyze'");
  add("no-source", "leave source code out of the report, for sharing it");
  add("fail-above", value_named("PERCENT"),
      "exit 1 if the job is hung, or a GPU idles for more than PERCENT of the time");
  return options;
}

// Blocks Ctrl-Z and the like, so that gapscope is never suspended while it has one of the job's threads stopped.
class Unpausable {
 public:
  Unpausable() {
    sigset_t pauses;
    sigemptyset(&pauses);
    for (const int signal : {SIGTSTP, SIGTTIN, SIGTTOU}) sigaddset(&pauses, signal);
    pthread_sigmask(SIG_BLOCK, &pauses, &before_);
  }
  Unpausable(const Unpausable&) = delete;
  ~Unpausable() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

Trace look_at(const supervisor::Settings& settings, const std::optional<Output>& saved) {
  outside::allow_many_descriptors();
  outside::Descriptor memory = supervisor::ask_supervisor(settings.running, {*settings.duration, settings.with_source});
  bool runs_on = true;
  if (!memory) {
    memory = outside::Descriptor::in_memory();
    const Unpausable unpausable;
    runs_on = supervisor::write_inspection(settings, machine::machine_facts(), memory.duplicate(),
                                           supervisor::look_for(*settings.duration));
  }
  const fs::path file = memory.path();
  append_symbols(file, UINT64_MAX, settings.with_source);
  if (saved) saved->write([&](std::ostream& out) { out << std::ifstream(file, std::ios::binary).rdbuf(); });
  Trace trace = load_recording(file, {available_cpus()});
  if (trace.devices.empty())
    throw UserError(fmt::format("process {} ended before it could be inspected", settings.running.front()));
  if (!runs_on) trace.warnings.emplace_back("The job ended while it was being inspected.");
  return trace;
}

}  // namespace

int run_inspect(const Arguments& arguments) {
  CommandOptions options = inspect_options();
  if (!options.parse(arguments)) return 0;
  const Ns duration = *options.duration("for");
  if (duration < 0 || duration > kLongestInspection) options.fail("--for must lie between 0 and 600s");
  const std::optional<double> limit = gate_limit(options);
  std::optional<std::string> path = options.get<std::string>("output");
  const bool for_folder = path && (path->ends_with('/') || fs::is_directory(*path));
  if (for_folder && options.has("format"))
    options.fail("--format cannot be used with an output folder, which gets small JSON reports");
  const ReportFormat& format = choose_report_format(options);
  AnalysisOptions analysis{.jobs = available_cpus()};
  format.prepare(options, analysis);

  // Of a launcher's tasks on one node, the first looks at all of it.
  if (for_folder && options.operands().empty() && !share_of_this_task(true, std::getenv).includes(0)) return 0;
  const std::vector<uint32_t> pids = inspect_targets(options, for_folder);
  if (pids.empty()) return fmt::print(stderr, "gapscope: no process of yours uses a GPU on {}\n", host_name()), 0;
  const std::string name = fmt::format("{}-{}", host_name(), pids.front());
  if (std::error_code said_below; for_folder) {
    fs::create_directories(*path, said_below);
    path = fs::path(*path) / (name + ".report.json");
  }
  const Output output(path, {});
  std::optional<Output> saved;
  if (options.has("save")) saved.emplace(options.get<std::string>("save"), std::vector<std::string>());

  const Trace trace = look_at({.running = pids,
                               .version = GAPSCOPE_VERSION,
                               .duration = duration,
                               .with_source = !options.has("no-source"),
                               .tell = [](const std::string&) {}},
                              saved);
  Report report = analyze(trace, analysis);
  if (options.has("no-source")) report.remove_source();
  report.trace = for_folder ? name : fmt::format("process {}", pids.front());
  if (for_folder) {
    shrink_for_merging(report, kGapsInNodeReport);
    output.write([&](std::ostream& out) { write_json(report, out, -1); });
    std::cout << printable(*path) + "\n" << std::flush;
  } else {
    output.write([&](std::ostream& out) { format.write(report, {output.style(), options.has("all"), &trace}, out); });
  }
  const bool can_fail = report.is_hung() || !report.devices.front().absent;
  return limit && can_fail ? gate_result(idle_failures(report, *limit)) : 0;
}

}  // namespace gapscope
