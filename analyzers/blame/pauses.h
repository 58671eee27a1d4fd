#pragma once

#include <map>
#include <vector>

#include "analyzers/names/names.h"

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
};

}  // namespace gapscope
