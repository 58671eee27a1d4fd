#pragma once

#include <span>
#include <vector>

#include "analyzers/diagnose/names/tasks.h"
#include "collectors/model/trace.h"

namespace gapscope {

// How each thread's ranges nest, and when the autograd engine works for the main thread.
class RangeIndex {
 public:
  // A thread on which the autograd engine runs backward passes, while `caller` waits with no wait recorded.
  struct Backward {
    ThreadId thread = ThreadId::kNone;
    ThreadId caller = ThreadId::kNone;
    std::vector<Interval> passes;
  };

  explicit RangeIndex(const Trace& trace);

  // The ranges in progress at `time`, innermost first.
  std::vector<const Range*> around(ThreadId thread, Ns time) const;

  // Of the innermost Python call in progress at `time`.
  StackId python_stack_at(ThreadId thread, Ns time) const;

  std::span<const Range> starting_in(ThreadId thread, const Interval& window) const;

  // Whether a framework recorded this thread's operators, or its Python frames.
  bool has(ThreadId thread, RangeKind kind) const {
    return (threads_[static_cast<size_t>(thread)].kinds >> static_cast<int>(kind) & 1) != 0;
  }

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
  // Calls visit(range), innermost first, until it returns false.
  void visit_around(ThreadId thread, Ns time, const auto& visit) const;

  const Trace& trace_;
  std::vector<Nesting> threads_;
  std::vector<Backward> backward_;
};

}  // namespace gapscope
