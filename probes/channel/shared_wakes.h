#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace gapscope::rec {

// Who last acted on each thing that the job's processes share: a pipe, a socket, a semaphore or a file's lock. It is a
// table hashed by a key that all of them can work out. A collision or a race loses an entry, and no more.
class SharedWakes {
 public:
  struct Act {
    uint32_t pid = 0;
    uint32_t tid = 0;
    int64_t time = 0;
  };

  void note(uint64_t key, const Act& act) {
    Slot& slot = slots_[place_of(key)];
    slot.key.store(key, std::memory_order_relaxed);
    slot.thread.store(uint64_t{act.pid} << 32 | act.tid, std::memory_order_relaxed);
    slot.time.store(act.time, std::memory_order_release);
  }

  // Its `tid` is 0 if there is none.
  Act last(uint64_t key) const {
    const Slot& slot = slots_[place_of(key)];
    const int64_t time = slot.time.load(std::memory_order_acquire);
    const uint64_t thread = slot.thread.load(std::memory_order_relaxed);
    if (slot.key.load(std::memory_order_relaxed) != key) return {};
    return {static_cast<uint32_t>(thread >> 32), static_cast<uint32_t>(thread), time};
  }

 private:
  static constexpr int kBits = 12;

  struct Slot {
    std::atomic<uint64_t> key;
    std::atomic<uint64_t> thread;
    std::atomic<int64_t> time;
  };

  static size_t place_of(uint64_t key) { return key * 0x9e3779b97f4a7c15 >> (64 - kBits); }

  Slot slots_[1 << kBits];
};

}  // namespace gapscope::rec
