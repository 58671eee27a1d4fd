#include "analyzers/cli/launching.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <charconv>
#include <cstring>

#include "analyzers/cli/installation.h"
#include "analyzers/report/words/quantities.h"
#include "analyzers/report/words/terminal.h"
#include "collectors/support/cache_folder.h"
#include "collectors/support/error.h"
#include "collectors/support/subprocess.h"
#include "probes/supervisor/injection.h"

namespace gapscope {
namespace {

namespace fs = std::filesystem;

constexpr uint64_t kSmallestMaxSize = 100'000;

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

// Otherwise a file of ours could take the number of a closed standard stream, and receive our messages.
void occupy_standard_streams() {
  for (int stream = 0; stream <= STDERR_FILENO; ++stream) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDWR | O_CLOEXEC);
  }
}

}  // namespace

void add_probe_options(CommandOptions& options) {
  auto add = options.add();
  add("no-source", "do not record source code");
  add("cupti", value_named("FILE"), "the libcupti.so to use (default: the program's own, or the toolkit's)");
  add("quiet,q", "print nothing of gapscope's own; the report still holds every warning");
}

void add_launching_options(CommandOptions& options) {
  options.add()("no-perf", "do not use perf; poll each thread's counters instead");
  add_probe_options(options);
}

supervisor::Settings probe_settings(const CommandOptions& options) {
  supervisor::Settings settings{.version = GAPSCOPE_VERSION,
                                .with_source = !options.has("no-source"),
                                .tell = options.has("quiet") ? [](const std::string&) {} : tell_on_stderr};
  if (const auto cupti = options.get<std::string>("cupti")) {
    if (!fs::is_regular_file(*cupti)) throw FileError(*cupti, "no such file");
    settings.cupti = fs::absolute(*cupti);
  }
  return settings;
}

supervisor::Settings launching_settings(const CommandOptions& options) {
  occupy_standard_streams();
  if (options.operands().empty()) options.fail("name the program to run, after --");
  const std::string& program = options.operands().front();
  if (program.find('/') == std::string::npos ? !find_on_path(program) : !fs::is_regular_file(program)) {
    throw FileError(
        program, fs::is_regular_file(program) ? "no such program on PATH; put ./ before its name" : "no such program");
  }
  if (program.find('/') != std::string::npos && access(program.c_str(), X_OK) != 0)
    throw FileError(program, "is not executable");
  supervisor::Settings settings = probe_settings(options);
  settings.command = options.operands();
  settings.probe_folder = preloadable(library_folder());
  settings.use_perf = !options.has("no-perf");
  return settings;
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

}  // namespace gapscope
