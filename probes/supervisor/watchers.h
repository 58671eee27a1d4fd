#pragma once

#include <optional>
#include <thread>

#include "probes/outside/machine_watch.h"
#include "probes/outside/perf_watch.h"
#include "probes/outside/process_watch.h"
#include "probes/outside/python_watch.h"
#include "probes/outside/throttle_watch.h"
#include "probes/outside/utilisation_watch.h"
#include "probes/outside/wait_watch.h"
#include "probes/supervisor/settings.h"

namespace gapscope::supervisor {

// Everything that looks at the program from outside. Each kind has a thread, so that a slow one delays no other.
class Watchers {
 public:
  // `perf` may be null.
  Watchers(rec::Channel& channel, uint32_t program, const Settings& settings, const machine::Facts& facts,
           outside::PerfWatch* perf);

  int64_t sample_period() const { return perf_ != nullptr ? outside::PerfWatch::kSamplePeriod : 0; }

  void start();
  void stop();

  // It is new, or runs a new program.
  void add_process(uint32_t pid);
  void add_gpu(std::string_view uuid) { machine_.add_gpu(uuid); }
  void add_ranges(const rec::RangeStackPlace& place) { waits_.add_ranges(place); }
  void note_work(const rec::Work& work);

 private:
  outside::Closeness closeness() const;

  const rec::Channel& channel_;
  bool from_outside_;
  bool has_libc_probe_;
  std::atomic<int64_t> worked_at_ = rec::clock_now();
  std::atomic<int64_t> overdue_at_ = 0;
  std::atomic<int64_t> stalled_at_ = 0;  // the end of the last long gap
  outside::PerfWatch* perf_;
  bool read_counters_;
  outside::ProcessWatch processes_;
  outside::ThrottleWatch throttling_;
  outside::MachineWatch machine_;
  outside::SourceWatch sources_;
  outside::PythonWatch python_;
  outside::WaitWatch waits_;
  std::optional<outside::UtilisationWatch> utilisation_;
  std::vector<std::jthread> threads_;
};

}  // namespace gapscope::supervisor
