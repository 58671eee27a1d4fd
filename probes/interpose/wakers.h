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

class Wakers {
 public:
  static void enter(Word address) { waiters_[slot_of(address)].fetch_add(1); }

  // The last wake of this address since `start`.
  static Wake leave(Word address, int64_t start) {
    waiters_[slot_of(address)].fetch_sub(1, std::memory_order_relaxed);
    const LastWake& last = last_[slot_of(address)];
    const Wake wake{last.tid.load(std::memory_order_relaxed), last.time.load(std::memory_order_relaxed)};
    const bool ours = last.address.load(std::memory_order_relaxed) == address && wake.time >= start;
    return ours && wake.tid != own_tid() ? wake : Wake{};
  }

  static void wake(Word address) {
    if (waiters_[slot_of(address)].load(std::memory_order_relaxed) != 0) [[unlikely]]
      note_wake(address);
  }

 private:
  static constexpr int kBits = 11;

  struct LastWake {
    std::atomic<Word> address;
    std::atomic<int64_t> time;
    std::atomic<uint32_t> tid;
  };

  static size_t slot_of(Word address) { return static_cast<uint64_t>(address) * 0x9e3779b97f4a7c15 >> (64 - kBits); }

  [[gnu::noinline]] static void note_wake(Word address) {
    if (!recording()) return;
    LastWake& last = last_[slot_of(address)];
    last.address.store(address, std::memory_order_relaxed);
    last.tid.store(own_tid(), std::memory_order_relaxed);
    last.time.store(rec::clock_now(), std::memory_order_relaxed);
  }

  // Apart from the wakes, so that what every unlock reads fits one page.
  static inline std::atomic<uint16_t> waiters_[1 << kBits];
  static inline LastWake last_[1 << kBits];
};

}  // namespace gapscope::interpose
