#pragma once

#include <algorithm>
#include <array>
#include <span>

#include "collectors/model/trace.h"

namespace gapscope {

// One thread's part in a delay.
struct Hop {
  static constexpr uint32_t kNoCall = UINT32_MAX;

  ThreadId thread = ThreadId::kNone;
  StringId call{};
  StackId stack{};
  StringId path{};
  uint32_t cuda_call = kNoCall;  // an index into Thread::cuda_calls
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

inline Hop hop_in(const Trace& trace, ThreadId thread, const CudaCall& call) {
  return {thread, call.name, {}, {}, static_cast<uint32_t>(&call - trace[thread].cuda_calls.data())};
}

inline Hop hop_in(ThreadId thread, const OsCall& call) { return {thread, call.name, call.stack, call.path}; }

// How one thread of a chain is tied to the next.
struct Link {
  enum class Kind : uint8_t { kNone, kStated, kSignal, kLinedUp, kDriverLock, kStarted, kTeam, kChild, kTied };
  Kind kind = Kind::kNone;
  Ns lag = 0;        // from the end of the holder's activity to the waiter's return
  int lined_up = 0;  // of `waits` like this one, for an inferred edge
  int waits = 0;
};

}  // namespace gapscope
