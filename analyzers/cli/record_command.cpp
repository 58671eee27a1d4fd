#include <fmt/core.h>

#include <regex>

#include "analyzers/cli/commands.h"
#include "analyzers/cli/launching.h"
#include "analyzers/cli/recording_output.h"
#include "analyzers/report/words/quantities.h"
#include "analyzers/report/words/terminal.h"
#include "collectors/recording/recording.h"
#include "collectors/support/subprocess.h"
#include "probes/supervisor/job.h"
#include "probes/supervisor/output_path.h"
#include "probes/supervisor/signal_relay.h"
#include "probes/supervisor/supervisor.h"

namespace gapscope {
namespace {

namespace fs = std::filesystem;

constexpr Ns kFlightMargin = kSecond;
constexpr Ns kLongestFlightSetting = 60 * kSecond;
constexpr uint64_t kFlightBytes = 1'000'000'000;

CommandOptions record_options() {
  CommandOptions options(
      "record", "[options] -- PROGRAM [ARGUMENT...]",
      "Runs an unmodified program, and records its GPU work together with what held its threads: files, locks and\n"
      "their holders, collections, preemption and CPU quotas. Needs no root. Exits with the program's status.",
      "  gapscope record --analyze -- python train.py\n"
      "  gapscope record --delay 30s --duration 10s -o run.gapscope -- ./server\n"
      "  gapscope record --flight-recorder 20ms -- ./pipeline\n"
      "  mpirun -n 8 gapscope record -o job/ -- ./solver  &&  gapscope analyze job");
  auto add = options.add();
  add("output,o", value_named("PATH"),
      "the file, or a folder ending in /; each rank of a job adds its number (default: PROGRAM.gapscope)");
  add("analyze", "print the report when the program ends");
  add("delay", value_named("TIME"), "begin this long after the program starts");
  add("duration", value_named("TIME"), "record for this long; the program runs on");
  add("steps", value_named("FROM:TO"), "record only these steps of the main loop, counted from 0 by its launches");
  add("capture-range", "record only from the program's cudaProfilerStart to its cudaProfilerStop");
  add("flight-recorder", value_named("GAP"),
      "keep only the time around gaps at least this long, and totals for the rest");
  add("keep", value_named("TIME"), "how much the flight recorder keeps before and after a gap (default: 1s)");
  add("max-size", value_named("SIZE"),
      "the most that the file may take, such as 200MB (default: 1GB for a flight recorder)");
  add_launching_options(options);
  return options;
}

void set_range(const CommandOptions& options, supervisor::Settings& settings) {
  using By = rec::CaptureRange::By;
  const auto steps = options.get<std::string>("steps");
  const bool by_calls = options.has("capture-range");
  if ((steps ? 1 : 0) + (by_calls ? 1 : 0) + (options.has("delay") ? 1 : 0) > 1)
    options.fail("give only one of --delay, --steps and --capture-range");
  if (by_calls) settings.range_by = By::kProfilerCalls;
  if (!steps) return;
  std::smatch numbers;
  if (!std::regex_match(*steps, numbers, std::regex(R"((\d{1,9}):(\d{1,9}))")) ||
      std::stoi(numbers[1]) >= std::stoi(numbers[2]))
    options.fail(
        fmt::format("--steps takes the first step and the one after the last, such as 20:40, not '{}'", *steps));
  settings.range_by = By::kSteps;
  settings.first_step = std::stoi(numbers[1]);
  settings.steps = std::stoi(numbers[2]) - settings.first_step;
}

supervisor::Settings record_settings(const CommandOptions& options) {
  supervisor::Settings settings = launching_settings(options);
  if (options.get<std::string>("output") == "-") options.fail("-o needs a file: standard output is the program's");
  settings.delay = time_within(options, "delay", 0, kYear).value_or(0);
  settings.duration = time_within(options, "duration", kMs, kYear);
  settings.max_bytes = max_size(options);
  settings.keeps_stdout = options.has("analyze");
  set_range(options, settings);
  const auto margin = time_within(options, "keep", 10 * kMs, kLongestFlightSetting);
  if (const auto threshold = time_within(options, "flight-recorder", 10 * kUs, kLongestFlightSetting)) {
    settings.flight = {*threshold, margin.value_or(kFlightMargin)};
    settings.max_bytes = settings.max_bytes.value_or(kFlightBytes);
  } else if (margin) {
    options.fail("--keep needs --flight-recorder");
  }
  return settings;
}

// Nothing that goes wrong here may change the exit status.
void wrap_up(const supervisor::Settings& settings, bool analyze, bool in_folder) {
  const std::string file = settings.output.string();
  try {
    if (!fs::is_regular_file(file) || fs::is_empty(file)) return;
    append_symbols(file, settings.max_bytes.value_or(UINT64_MAX), settings.with_source);
    const std::string wrote = fmt::format("Wrote {} ({}).", file, bytes_text(static_cast<double>(fs::file_size(file))));
    const std::string next = in_folder && supervisor::job_rank() ? settings.output.parent_path().string() : file;
    settings.tell(analyze ? wrote : wrote + " Next: gapscope analyze " + shell_quoted(next));
    if (analyze) run_analyze({"--", file});
  } catch (const std::exception& error) {
    settings.tell(error.what());
  }
}

}  // namespace

int run_record(const Arguments& arguments) {
  CommandOptions options = record_options();
  if (!options.parse(arguments)) return 0;
  supervisor::Settings settings = record_settings(options);
  settings.output = supervisor::claim_output_path(options.get<std::string>("output"), settings.command.front(),
                                                  supervisor::job_rank());
  const bool in_folder = options.get<std::string>("output").value_or("").ends_with('/');
  const int status = supervisor::run_recorded(settings, create_recording(settings));
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  wrap_up(settings, options.has("analyze"), in_folder);
  return supervisor::end_like(status);
}

}  // namespace gapscope
