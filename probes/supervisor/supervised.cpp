#include "probes/supervisor/supervised.h"

#include <fmt/core.h>
#include <poll.h>

#include "probes/machine/kernel_files.h"
#include "probes/outside/process_watch.h"
#include "probes/supervisor/job.h"

namespace gapscope::supervisor {
namespace {

constexpr int64_t kTidyPeriod = 1000 * rec::kMillisecond;

std::optional<outside::PerfWatch> watch_with_perf(rec::Channel& channel, pid_t program, bool wanted) {
  std::string why = "perf is not used";
  try {
    if (wanted) return std::optional<outside::PerfWatch>(std::in_place, program, channel);
  } catch (const outside::NoLockedMemory&) {
    why = "perf needs more locked memory than this user has left (raise ulimit -l, or kernel.perf_event_mlock_kb)";
  } catch (const std::system_error& error) {
    why = fmt::format("perf is denied ({}; it needs kernel.perf_event_paranoid=2 or, in a container, CAP_PERFMON)",
                      error.code().message());
  }
  rec::write_note(channel,
                  outside::ProcessWatch::counters_exist()
                      ? "There are no CPU samples, and scheduling comes from each thread's counters, to about a "
                        "millisecond: " +
                            why + "."
                      : "Scheduling is not recorded: this kernel has no schedstat, and " + why + ".");
  return std::nullopt;
}

}  // namespace

bool is_due(int64_t& next, int64_t period) {
  const int64_t now = rec::clock_now();
  if (now < next) return false;
  next = now + period;
  return true;
}

uint32_t reader_to_name() {
  return machine::first_line("/proc/sys/kernel/yama/ptrace_scope") == "1" ? static_cast<uint32_t>(getpid()) : 0;
}

Supervised::Supervised(const Settings& its_settings, rec::Channel& its_channel, pid_t pid, int link)
    : settings(its_settings),
      channel(its_channel),
      program(static_cast<uint32_t>(pid)),
      perf(settings.of_block ? std::nullopt : watch_with_perf(channel, pid, settings.use_perf)),
      facts(machine::machine_facts()),
      link_(link),
      reader_(channel) {
  facts.merge(job_facts());
  if (!facts.contains("driver_version"))
    rec::write_note(channel, "GPU clocks and throttling are not recorded: no NVIDIA driver answers through NVML.");
}

void Supervised::let_start() { runs_ = write(link_, "", 1) == 1; }

bool Supervised::pause(int64_t time) {
  pollfd closed{link_, POLLIN, 0};
  const timespec length{0, std::max<int64_t>(time, 0)};
  runs_ = runs_ && ppoll(&closed, 1, &length, nullptr) <= 0;
  return runs_;
}

// A watch speaks only of what blinds it. Its reports hold the rest.
void Supervised::tell(std::string_view note) const {
  if (!settings.watch || note.starts_with("GPU activity") || note.starts_with("Calls to libc"))
    settings.tell(std::string(note));
}

void Supervised::tidy() {
  if (!is_due(next_tidying_, kTidyPeriod)) return;
  reader_.reclaim();
  memory.forget_ended();
}

}  // namespace gapscope::supervisor
