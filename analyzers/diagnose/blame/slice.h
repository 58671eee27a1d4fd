#pragma once

#include <array>
#include <span>
#include <vector>

#include "analyzers/causes/cause.h"
#include "collectors/model/events.h"

namespace gapscope {

// One thread's part in a delay.
struct Hop {
  ThreadId thread = ThreadId::kNone;
  StringId call{};
  StackId stack{};
  StringId path{};
};

// Who waited for whom, from the launching thread on.
class Chain {
 public:
  static constexpr size_t kLongest = 8;

  std::span<const Hop> hops() const { return {hops_.data(), size_}; }
  bool full() const { return size_ >= kLongest - 1; }
  Hop last() const { return size_ > 0 ? hops_[size_ - 1] : Hop{}; }

  bool contains(ThreadId thread) const {
    return std::any_of(hops().begin(), hops().end(), [&](const Hop& hop) { return hop.thread == thread; });
  }

  void add(const Hop& hop) {
    if (hop.thread != ThreadId::kNone && size_ < kLongest) hops_[size_++] = hop;
  }

  Chain then(const Hop& hop) const {
    Chain longer = *this;
    longer.add(hop);
    return longer;
  }

 private:
  std::array<Hop, kLongest> hops_{};
  uint8_t size_ = 0;
};

// The rule that named a slice. Findings turn it into a sentence of evidence.
enum class Basis : uint8_t {
  kInCall,           // the culprit was in the named call
  kStated,           // the trace states the pause
  kRange,            // an operator or a Python function that covers the time
  kLogged,           // an event of the program's own log or markers, on the thread that was waited for
  kCorrelated,       // such an event elsewhere, which only coincides with the gap
  kSamples,          // CPU samples show the code
  kFewSamples,       // on the CPU, but hardly in user mode
  kOnCpu,            // on the CPU, with no samples
  kOutsideCalls,     // in no traced call, with no scheduler events
  kParked,           // the wait's stack is a runtime's safepoint
  kStoppedTogether,  // several threads stopped and resumed together
  kAllStopped,
  kInterpreterWait,
  kNobodyWoke,
  kOtherProcess,
  kChild,
  kCompilerCache,
  kBlockedRead,  // a read of unknown kind that blocked in one piece
  kCpuTaken,
  kCpuLost,  // off the CPU where it should have been running, with no taker in the trace
  kOnGrid,
  kFirstLaunch,
  kQueuedInTime,
  kOtherGpu,
  kBesideMigration,
  kLaunchWithoutWork,
  kThinnedTrace,
  kInsideGraph,
  kShortSteps,  // only short calls and microseconds between them
  // Leads for unknown causes.
  kNoLaunch,
  kNoHostData,
  kUntracedWait,
  kSyncOverrun,
  kLateStart,
};

// The wake edge nearest the culprit.
struct Link {
  enum class Kind : uint8_t { kNone, kStated, kSignal, kLinedUp, kDriverLock, kStarted, kTeam };
  Kind kind = Kind::kNone;
  Ns lag = 0;        // from the end of the holder's activity to the waiter's return
  int lined_up = 0;  // of `waits` like this one, for an inferred edge
  int waits = 0;
};

// A part of a gap with one explanation.
struct Slice : Interval {
  Cause cause = Cause::kUnknown;
  Basis basis = Basis::kInCall;
  Confidence confidence = Confidence::kHigh;
  Chain chain;
  Link link;
  Interval unwoken;  // the whole wait, if this is one that nobody was seen to end
};

inline Slice& add_blank_slice(std::vector<Slice>& slices, const Interval& when) {
  static constexpr Slice kBlank;  // quicker to copy than to construct
  Slice& slice = slices.emplace_back(kBlank);
  slice.start = when.start;
  slice.end = when.end;
  return slice;
}

}  // namespace gapscope
