#include "analyzers/cli/commands.h"
#include "analyzers/cli/launching.h"
#include "analyzers/cli/output.h"
#include "analyzers/cli/watch_observer.h"
#include "collectors/support/error.h"
#include "probes/supervisor/job.h"
#include "probes/supervisor/output_path.h"
#include "probes/supervisor/signal_relay.h"
#include "probes/supervisor/supervisor.h"

namespace gapscope {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t kArchiveBytes = 200'000'000;
constexpr uint64_t kCaptureBytes = 50'000'000;

CommandOptions watch_options() {
  CommandOptions options(
      "watch", "[options] -- PROGRAM [ARGUMENT...]",
      "Runs an unmodified program with almost no overhead. When it slows down, stalls or hangs, prints the cause,\n"
      "the line and the fix. Needs no root. Exits with the program's status.",
      "  gapscope watch -- python train.py\n"
      "  srun gapscope watch -o watch/ --metrics /var/lib/node_exporter/train.prom -- python train.py");
  auto add = options.add();
  add("output,o", value_named("FOLDER"), "where to save what it finds (default: PROGRAM.watch)");
  add("metrics", value_named("FILE"),
      "write Prometheus metrics to this text file; each rank adds its number to the name");
  add("hang-after", value_named("TIME")->default_value("15s"), "report a hang within this time");
  add("burst", value_named("TIME")->default_value("2s"), "how long a burst of full recording lasts");
  add("every", value_named("TIME")->default_value("600s"), "the time between bursts while nothing changes");
  add("max-bursts", value_named<int>("N")->default_value(500),
      "after this many, only sample a process from outside; CUPTI keeps about 0.1 MB after each");
  add("max-size", value_named("SIZE"), "the folder's size limit; the oldest files are deleted first (default: 200MB)");
  add_launching_options(options);
  return options;
}

}  // namespace

int run_watch(const Arguments& arguments) {
  CommandOptions options = watch_options();
  if (!options.parse(arguments)) return 0;
  supervisor::Settings settings = launching_settings(options);
  settings.watch = {*time_within(options, "burst", 10 * kMs, 60 * kSecond),
                    *time_within(options, "every", 10 * kMs, kYear), options.has("every"),
                    *time_within(options, "hang-after", 3 * kSecond, kYear), options.get<int>("max-bursts").value()};
  if (settings.watch->most_bursts < 0) options.fail("--max-bursts takes a number from 0 up");
  settings.max_bytes = kCaptureBytes;
  settings.output = "the memory for a burst";

  const std::string own_folder = fs::path(settings.command.front()).filename().string() + ".watch";
  WatchOutputs outputs{.folder = options.get<std::string>("output").value_or(own_folder),
                       .max_bytes = max_size(options).value_or(kArchiveBytes),
                       .rank = supervisor::job_rank()};
  if (std::error_code unreadable;
      fs::exists(outputs.folder, unreadable) && !fs::is_directory(outputs.folder, unreadable))
    throw FileError(outputs.folder, "is not a folder");
  if (const auto metrics = options.get<std::string>("metrics")) {
    if (*metrics == "-") options.fail("--metrics needs a file: standard output is the program's");
    outputs.metrics = supervisor::with_rank(*metrics, outputs.rank);
    [[maybe_unused]] const Output writable(outputs.metrics.string(), {});
  }
  settings.make_observer = [&] { return make_watch_observer(settings, outputs); };
  return supervisor::end_like(supervisor::run_recorded(settings, outside::Descriptor()));
}

}  // namespace gapscope
