#pragma once

#include <vector>

#include "analyzers/diagnose/index/chain.h"
#include "analyzers/diagnose/names/names.h"

namespace gapscope {

// When each thread is at a task that many kinds of activity are part of. A compiler, say, computes, writes files, waits
// for its helpers and times trial kernels, and all that is one cause.
class TaskStretches {
 public:
  struct Stretch : Interval {
    Task task = Task::kUntold;
    Hop owner;  // the thread that asked for it, in the outermost range
  };

  TaskStretches(const Trace& trace, const Names& names);

  bool empty() const { return none_; }

  // They do not overlap: where tasks nest, the one that outranks the others keeps the time.
  const std::vector<Stretch>& of(ThreadId thread) const { return threads_[static_cast<size_t>(thread)]; }

  // The calls on torch.compile's cache: those of one thread, and those of all.
  const std::vector<Interval>& cache_uses(ThreadId thread) const { return cache_uses_[static_cast<size_t>(thread)]; }
  const std::vector<Interval>& cache_uses() const { return all_cache_uses_; }

 private:
  void share_compilations(const Trace& trace);

  std::vector<std::vector<Stretch>> threads_;
  bool none_ = true;
  std::vector<std::vector<Interval>> cache_uses_;
  std::vector<Interval> all_cache_uses_;
};

}  // namespace gapscope
