#pragma once

#include <optional>
#include <thread>

#include "probes/outside/machine_watch.h"
#include "probes/outside/perf_watch.h"
#include "probes/outside/process_watch.h"
#include "probes/outside/python_watch.h"
#include "probes/outside/throttle_watch.h"
#include "probes/supervisor/settings.h"

namespace gapscope::supervisor {

// Everything that looks at the program from outside. Each kind has a thread, so that a slow one delays no other.
class Watchers {
 public:
  // Notes in the channel what cannot be watched here.
  Watchers(rec::Channel& channel, pid_t program, const Settings& settings);

  int64_t sample_period() const { return perf_ ? outside::PerfWatch::kSamplePeriod : 0; }

  void start();
  void stop();

  // It is new, or runs a new program.
  void add_process(uint32_t pid);
  void add_gpu(std::string_view uuid) { machine_.add_gpu(uuid); }

 private:
  const rec::Channel& channel_;
  std::optional<outside::PerfWatch> perf_;
  bool read_counters_;
  outside::ProcessWatch processes_;
  outside::ThrottleWatch throttling_;
  outside::MachineWatch machine_;
  std::optional<outside::SourceWatch> sources_;
  outside::PythonWatch python_;
  std::vector<std::jthread> threads_;
};

}  // namespace gapscope::supervisor
