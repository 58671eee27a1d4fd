#include <fmt/core.h>
#include <sys/file.h>

#include <charconv>
#include <cstring>
#include <fstream>

#include "analyzers/cli/commands.h"
#include "analyzers/cli/installation.h"
#include "analyzers/cli/options.h"
#include "analyzers/report/words/quantities.h"
#include "analyzers/report/words/terminal.h"
#include "collectors/recording/recording.h"
#include "collectors/support/cache_folder.h"
#include "collectors/support/error.h"
#include "collectors/support/subprocess.h"
#include "probes/supervisor/injection.h"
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
constexpr uint64_t kSmallestMaxSize = 100'000;

CommandOptions record_options() {
  CommandOptions options(
      "record", "[options] -- PROGRAM [ARGUMENT...]",
      "Runs an unmodified program, and records its GPU work together with what held its threads: files, locks and\n"
      "their holders, collections, preemption and CPU quotas. Needs no root. Exits as the program did.",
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
  add("flight-recorder", value_named("GAP"),
      "keep only the time around gaps at least this long, and totals for the rest");
  add("keep", value_named("TIME"), "how much the flight recorder keeps before and after a gap (default: 1s)");
  add("max-size", value_named("SIZE"),
      "the most that the file may take, such as 200MB (default: 1GB for a flight recorder)");
  add("no-perf", "read each thread's counters, as is done where perf is denied");
  add("no-source", "do not record the text of the lines that stacks name");
  add("cupti", value_named("FILE"), "the libcupti.so to use (default: the program's own, or the toolkit's)");
  add("quiet,q", "print nothing of gapscope's own; the report still holds every warning");
  return options;
}

std::optional<uint64_t> max_size(const CommandOptions& options) {
  const auto text = options.get<std::string>("max-size");
  if (!text) return std::nullopt;
  double number = 0;
  const char* unit = std::from_chars(text->data(), text->data() + text->size(), number).ptr;
  unit += std::strspn(unit, " ");
  for (const auto& [name, scale] : {std::pair{"kB", 1e3}, {"MB", 1e6}, {"GB", 1e9}}) {
    const double bytes = number * scale;
    if (strcasecmp(unit, name) == 0 && bytes >= kSmallestMaxSize && bytes < 1e18) return static_cast<uint64_t>(bytes);
  }
  options.fail(fmt::format("--max-size takes a size of 100kB or more in kB, MB or GB, such as 200MB, not '{}'", *text));
}

std::optional<Ns> time_within(const CommandOptions& options, const std::string& name, Ns least, Ns most) {
  const auto time = options.duration(name);
  if (time && (*time < least || *time > most)) {
    options.fail(fmt::format("--{} must lie between {} and {}", name, duration_text(least), duration_text(most)));
  }
  return time;
}

void tell_on_stderr(const std::string& sentence) {
  const std::string line = "gapscope: " + printable(sentence) + "\n";
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, line.data(), line.size());
}

// The folder, or where its name will not do, a link to it. The link stays, for the program's children may outlive us.
fs::path preloadable(const fs::path& folder) {
  if (supervisor::can_be_preloaded(folder)) return folder;
  try {
    const fs::path link = cache_folder() / fmt::format("probes-{:016x}", fs::hash_value(folder));
    std::error_code made_before;
    fs::create_directory_symlink(folder, link, made_before);
    return fs::equivalent(folder, link) ? link : folder;
  } catch (const std::exception&) {
    return folder;  // the plan of injection then says what is not recorded
  }
}

supervisor::Settings record_settings(const CommandOptions& options) {
  constexpr Ns kYear = kSecond * 3600 * 24 * 365;
  if (options.operands().empty()) options.fail("name the program to record, after --");
  const std::string& program = options.operands().front();
  if (program.find('/') == std::string::npos ? !find_on_path(program) : !fs::is_regular_file(program)) {
    throw FileError(
        program, fs::is_regular_file(program) ? "no such program on PATH; put ./ before its name" : "no such program");
  }
  if (program.find('/') != std::string::npos && access(program.c_str(), X_OK) != 0)
    throw FileError(program, "is not executable");
  if (options.get<std::string>("output") == "-") options.fail("-o needs a file: standard output is the program's");
  supervisor::Settings settings{
      .command = options.operands(),
      .output = supervisor::output_path(options.get<std::string>("output"), program, supervisor::job_rank()),
      .probe_folder = preloadable(library_folder()),
      .version = GAPSCOPE_VERSION,
      .delay = time_within(options, "delay", 0, kYear).value_or(0),
      .duration = time_within(options, "duration", kMs, kYear),
      .max_bytes = max_size(options),
      .use_perf = !options.has("no-perf"),
      .with_source = !options.has("no-source"),
      .tell = options.has("quiet") ? [](const std::string&) {} : tell_on_stderr};
  if (const auto cupti = options.get<std::string>("cupti")) {
    if (!fs::is_regular_file(*cupti)) throw FileError(*cupti, "no such file");
    settings.cupti = fs::absolute(*cupti);
  }
  const auto margin = time_within(options, "keep", 10 * kMs, kLongestFlightSetting);
  if (const auto threshold = time_within(options, "flight-recorder", 10 * kUs, kLongestFlightSetting)) {
    settings.flight = {*threshold, margin.value_or(kFlightMargin)};
    settings.max_bytes = settings.max_bytes.value_or(kFlightBytes);
  } else if (margin) {
    options.fail("--keep needs --flight-recorder");
  }
  return settings;
}

// Otherwise a file of ours could take the number of a closed standard stream, and receive our messages.
void occupy_standard_streams() {
  for (int stream = 0; stream <= STDERR_FILENO; ++stream) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDWR | O_CLOEXEC);
  }
}

// A wrong path is the user's to correct. A full disk is no reason not to run the program.
outside::Descriptor create_recording(const supervisor::Settings& settings, bool in_folder) {
  const fs::path& file = settings.output;
  std::error_code error;
  if (in_folder) fs::create_directories(file.parent_path(), error);
  if (fs::is_regular_file(file, error) && !fs::is_empty(file, error)) {
    std::string head(32, '\0');
    std::ifstream(file, std::ios::binary).read(head.data(), std::ssize(head));
    if (!is_recording(head)) throw FileError(file, "exists and is not a recording; name another output file");
  }
  outside::Descriptor created(open(file.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666));
  if (created && !fs::is_regular_file(file, error)) return created;
  // Some cluster file systems have no locks, and fail in another way.
  if (created && flock(created.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    throw FileError(file, "is being written by another gapscope record; name another output file");
  if (created && ftruncate(created.get(), 0) == 0) return created;
  const bool disk_full = errno == ENOSPC || errno == EDQUOT;
  const std::string why = std::string("cannot be written: ") + std::strerror(errno);
  if (!disk_full) throw FileError(file, why);
  settings.tell(fmt::format("Recording is not possible: {} {}. The program is not affected.", file.string(), why));
  return outside::Descriptor();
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
  occupy_standard_streams();
  const supervisor::Settings settings = record_settings(options);
  const bool in_folder = options.get<std::string>("output").value_or("").ends_with('/');
  const int status = supervisor::run_recorded(settings, create_recording(settings, in_folder));
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  wrap_up(settings, options.has("analyze"), in_folder);
  return supervisor::end_like(status);
}

}  // namespace gapscope
