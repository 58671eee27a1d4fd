#pragma once

#include "analyzers/diagnose/index/indexed_trace.h"

namespace gapscope {

// What one thread does all through a stretch of time.
struct Standing {
  enum class State : uint8_t {
    kUnseen,
    kAtWork,
    kBlocked,
    kSleeping,  // by its own choice, once or between polls
    kSpinning,  // in a loop that shows no progress
    kAwaitsGpu,
    kStopped,
    kDead,
  };

  State state = State::kUnseen;
  Hop hop;
  StackId python{};
  bool retries = false;  // its wait times out, and is made again
  std::vector<Tie> ties;

  const Tie* tie(Tie::Kind kind) const {
    const auto found = std::ranges::find(ties, kind, &Tie::kind);
    return found != ties.end() ? &*found : nullptr;
  }
};

Standing standing_of(const IndexedTrace& index, ThreadId id, const Interval& window);

// Whether one of its Python frames matches one of the patterns. Those that it has from its parent's fork do not count.
bool stands_in(const Trace& trace, const Standing& standing, std::initializer_list<const char*> patterns);
// Likewise, whether it has a frame of the program's own.
bool runs_own_code(const IndexedTrace& index, const Standing& standing);
// Whether it is part of a Jupyter kernel, and in no code of the user's.
bool only_runs_notebook(const Trace& trace, const Standing& standing);

}  // namespace gapscope
