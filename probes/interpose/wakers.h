// Who ended a wait. Waiters mark a table hashed by address; unlock, signal and post write to it only where it is
// marked, so that an uncontended lock costs one more load.
#pragma once

#include "probes/interpose/journal.h"
#include "probes/interpose/wrap.h"

namespace gapscope::interpose {

struct Wake {
  uint32_t tid = 0;  // 0 if nobody is known to have
  int64_t time = 0;
};

class WakeSlot {
 public:
  static WakeSlot& of(Word address) {
    static constinit WakeSlot table[1 << kBits];
    return table[static_cast<uint64_t>(address) * 0x9e3779b97f4a7c15 >> (64 - kBits)];
  }

  void enter() { waiters_.fetch_add(1); }

  // The last wake of this address since `start`.
  Wake leave(Word address, int64_t start) {
    waiters_.fetch_sub(1, std::memory_order_relaxed);
    const Wake wake{tid_.load(std::memory_order_relaxed), time_.load(std::memory_order_relaxed)};
    const bool ours = address_.load(std::memory_order_relaxed) == address && wake.time >= start;
    return ours && wake.tid != own_tid() ? wake : Wake{};
  }

  void wake(Word address) {
    if (waiters_.load(std::memory_order_relaxed) == 0) return;
    address_.store(address, std::memory_order_relaxed);
    tid_.store(own_tid(), std::memory_order_relaxed);
    time_.store(rec::clock_now(), std::memory_order_relaxed);
  }

 private:
  static constexpr int kBits = 12;

  alignas(32) std::atomic<uint32_t> waiters_ = 0;
  std::atomic<uint32_t> tid_ = 0;
  std::atomic<Word> address_ = 0;
  std::atomic<int64_t> time_ = 0;
};

}  // namespace gapscope::interpose
