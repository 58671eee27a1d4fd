#pragma once

#include <mutex>
#include <random>

#include "probes/channel/pen.h"
#include "probes/outside/awaited.h"
#include "probes/outside/closeness.h"
#include "probes/outside/descriptor.h"
#include "probes/outside/unwinder.h"

namespace gapscope::outside {

// Looks closely at threads of which no probe reports: whom each waits for, its native stack, and its open ranges.
class WaitWatch {
 public:
  WaitWatch(rec::Channel& channel, std::vector<uint32_t> roots) : channel_(channel), job_(std::move(roots)) {}

  void add_ranges(const rec::RangeStackPlace& place);  // from any thread

  // Returns how long to pause, in nanoseconds.
  int64_t poll(Closeness closeness);
  void finish() { pen_.put_down(channel_); }

 private:
  struct Task {
    Descriptor schedstat;
    uint64_t slices = 0;
    int64_t moved_at = 0;
    std::optional<SystemCall> sleep;
    bool needs_stack = false;  // it is at either end of a wait for a lock
    std::optional<std::vector<uint64_t>> sleeping_stack;
    bool may_be_interrupted = true;
    int64_t next_asking = 0;
    int64_t looked_at = 0;
    int64_t sleeps = INT32_MIN;
    uint64_t ran = 0;
    std::set<size_t> states;
  };
  struct Process {
    explicit Process(uint32_t pid) : unwinder(pid) {}

    Unwinder unwinder;
    std::map<uint32_t, Task> tasks;
    bool runs_python = false;
    bool uses_gpu = false;
    int64_t next_listing = 0;
  };

  void list_tasks(uint32_t pid, Process& process, int64_t now);
  void follow(const rec::Event& thread, Task& task);
  void look_at_sleeper(rec::Event thread, Process& process, Task& task);
  void look_at_runner(const rec::Event& thread, Process& process, Task& task);
  void sample_runner(const rec::Event& thread, Process& process, Task& task, bool looks_closely);
  void look_at_process(uint32_t pid, Process& process, Closeness closeness);
  void write_open_ranges(const rec::Event& thread);

  rec::Channel& channel_;
  rec::Pen pen_;
  ProcessTree job_;
  Peers peers_{job_};
  std::map<uint32_t, Process> processes_;
  std::minstd_rand random_;
  std::mutex mutex_;
  std::map<uint32_t, uint64_t> range_stacks_;  // by tid
};

}  // namespace gapscope::outside
