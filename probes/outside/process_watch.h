#pragma once

#include <map>

#include "probes/outside/new_processes.h"
#include "probes/outside/thread_watch.h"

namespace gapscope::outside {

// Reads /proc for the program's processes: their stops, and their threads' names, CPUs and calls.
class ProcessWatch {
 public:
  // The stops of `root` are left to its parent, which learns of them exactly. It is 0 if we are no parent.
  ProcessWatch(rec::Channel& channel, uint32_t root, ThreadWatch::Duties duties);

  static bool counters_exist();

  void add(uint32_t pid) { added_.add(pid); }  // from any thread
  void poll();
  void finish();

 private:
  struct Task {
    ThreadWatch watch;
    std::string name;
    uint32_t cpus = 0;
  };
  struct Process {
    Descriptor stat;  // of its first thread
    std::map<uint32_t, Task> tasks;
    int64_t stopped_at = 0;
    bool traced = false;
    int64_t next_listing = 0;
    int64_t next_naming = 0;
    uint64_t thread_count = 0;
  };

  bool check_state(uint32_t pid, Process& process, int64_t now);
  void end_stop(uint32_t pid, Process& process, int64_t end);
  void list_tasks(uint32_t pid, Process& process, int64_t now);
  void describe(const rec::Event& thread, Task& task);

  rec::Channel& channel_;
  rec::Pen pen_;
  uint32_t root_;
  ThreadWatch::Duties duties_;
  NewProcesses added_;
  std::map<uint32_t, Process> processes_;
  int64_t next_state_check_ = 0;
};

}  // namespace gapscope::outside
