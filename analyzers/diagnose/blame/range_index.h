#pragma once

#include <span>
#include <vector>

#include "analyzers/causes/cause.h"
#include "analyzers/diagnose/names/ranges.h"
#include "collectors/model/trace.h"

namespace gapscope {

// Nothing for Task::kUntold.
std::optional<Cause> cause_of_task(Task task);

// How each thread's ranges nest, what they mean, and when the autograd engine works for the main thread.
class RangeIndex {
 public:
  // A thread on which the autograd engine runs backward passes, while `caller` waits with no wait recorded.
  struct Backward {
    ThreadId thread = ThreadId::kNone;
    ThreadId caller = ThreadId::kNone;
    std::vector<Interval> passes;
  };

  explicit RangeIndex(const Trace& trace);

  Task task_of(const Range& range) const { return tasks_[static_cast<size_t>(range.name)]; }

  // The ranges in progress at `time`, innermost first.
  std::vector<const Range*> around(ThreadId thread, Ns time) const;

  std::span<const Range> starting_in(ThreadId thread, const Interval& window) const;

  // Whether a framework recorded this thread's operators, or its Python frames.
  bool has(ThreadId thread, RangeKind kind) const {
    return (threads_[static_cast<size_t>(thread)].kinds >> static_cast<int>(kind) & 1) != 0;
  }

  const std::vector<ThreadId>& python_threads() const { return python_threads_; }
  const std::vector<Backward>& backward_threads() const { return backward_; }

 private:
  static constexpr uint32_t kNoParent = UINT32_MAX;

  struct Nesting {
    std::vector<uint32_t> parents;
    unsigned kinds = 0;
    size_t operators = 0;
    size_t backward_operators = 0;
  };

  void find_backward_threads();

  const Trace& trace_;
  std::vector<Task> tasks_;  // by name
  std::vector<Nesting> threads_;
  std::vector<ThreadId> python_threads_;
  std::vector<Backward> backward_;
};

}  // namespace gapscope
