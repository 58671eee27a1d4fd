#pragma once

#include <map>
#include <mutex>
#include <vector>

#include "probes/channel/pen.h"
#include "probes/outside/descriptor.h"

namespace gapscope::outside {

// Reads /proc for the program's processes: thread names, stops and, where perf is denied, each thread's counters.
class ProcessWatch {
 public:
  // The stops of `root` are left to its parent, which learns of them exactly.
  ProcessWatch(rec::Channel& channel, uint32_t root, bool read_counters);

  static bool counters_exist();

  void add(uint32_t pid);  // from any thread
  void poll();
  void finish();

 private:
  struct Counts {
    uint64_t ran = 0;
    uint64_t queued = 0;
    uint64_t slices = 0;
    uint64_t faults = 0;
    uint64_t user_ticks = 0;
    uint64_t system_ticks = 0;
  };
  struct Task {
    Descriptor schedstat;
    Descriptor stat;
    std::string name;
    Counts counts;
    int64_t read_at = 0;
    int64_t moved_at = 0;
  };
  struct Process {
    Descriptor stat;  // of its first thread
    std::map<uint32_t, Task> tasks;
    int64_t stopped_at = 0;
    int64_t next_naming = 0;
  };

  bool check_stop(uint32_t pid, Process& process, int64_t now);
  void list_tasks(uint32_t pid, Process& process, int64_t now);
  void read_counters(uint32_t pid, uint32_t tid, Task& task, bool last);

  rec::Channel& channel_;
  rec::Pen pen_;
  uint32_t root_;
  bool read_counters_;
  std::mutex mutex_;
  std::vector<uint32_t> added_;
  std::map<uint32_t, Process> processes_;
  int64_t next_listing_ = 0;
  int64_t next_stop_check_ = 0;
};

}  // namespace gapscope::outside
