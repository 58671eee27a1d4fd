#pragma once

#include "analyzers/diagnose/blame/slice.h"
#include "analyzers/diagnose/hangs/trail.h"

namespace gapscope {

// A long time with no GPU work at the end of a trace, and what the job does meanwhile.
struct Standstill {
  enum class Verdict : uint8_t {
    kUnclear,
    kAtWork,    // on the CPU, or in a long kernel
    kIdle,      // it waits for requests
    kSleeping,  // or polls
    kHung,
  };
  struct Launcher {
    const Device* device = nullptr;
    Trail trail;
    Verdict verdict = Verdict::kUnclear;
    bool in_collective = false;
  };

  Interval quiet;
  Interval window;                  // the part of that in which the threads were judged
  std::vector<Launcher> launchers;  // one for each device
  size_t telling = 0;               // the one that explains the rest
  Verdict verdict = Verdict::kUnclear;
  Slice blame;  // of a hang, for each device's last gap

  bool is_hang() const { return verdict == Verdict::kHung; }
  const Trail& trail() const { return launchers[telling].trail; }
};

std::optional<Standstill> find_standstill(const IndexedTrace& index);

// The thread that launched the device's last work or, for a backward pass, the thread that started it.
ThreadId launching_thread(const IndexedTrace& index, const Device& device);

}  // namespace gapscope
