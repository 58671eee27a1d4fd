#pragma once

#include <map>
#include <set>
#include <vector>

#include "analyzers/diagnose/names/names.h"

namespace gapscope {

// A trace's pauses as lists without overlaps, with the stops that only the scheduler's events show.
class Pauses {
 public:
  struct Known : Pause {
    bool inferred = false;
  };
  using List = std::vector<Known>;

  Pauses(const Trace& trace, const Names& names);

  // Those that hold a thread whatever else it is doing.
  const List& of_process(ThreadId thread) const { return process_of(thread).holding; }
  const List& of_thread(ThreadId thread) const { return threads_[static_cast<size_t>(thread)].holding; }

  // Throttling holds only the threads that want to run.
  const List& throttling(ThreadId thread) const { return process_of(thread).throttling; }

  // Whether the trace states this process's collections thread by thread, as it does for Python, whose collector parks
  // no other thread.
  bool collects_under_gil(int64_t pid) const { return under_gil_.contains(pid); }

 private:
  struct Lists {
    List holding;
    List throttling;
  };

  static Lists sorted_out(const std::vector<Pause>& stated, List inferred);
  const Lists& process_of(ThreadId thread) const { return processes_[process_index_[static_cast<size_t>(thread)]]; }

  std::vector<Lists> threads_;
  std::vector<Lists> processes_;
  std::vector<size_t> process_index_;
  std::set<int64_t> under_gil_;
};

}  // namespace gapscope
