#include "probes/cupti/buffer_pool.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>

#include "probes/cupti/library.h"

namespace gapscope::cupti {
namespace {

constexpr size_t kSlotBytes = 128 << 10;  // CUPTI holds up launches while it completes one, for some 50 µs
constexpr size_t kSmallestBuffer = 4 << 10;
constexpr size_t kSlots = 320;
constexpr size_t kTouchedSlots = 64;  // the others take memory only if a burst needs them
constexpr double kSecondsToFill = 0.05;
constexpr size_t kBuffersOfABurst = 8;  // twice what a steady rate takes from one fit to the next

}  // namespace

BufferPool::BufferPool() : size_(4 * kSmallestBuffer) {
  void* memory = mmap(nullptr, kSlots * kSlotBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw Unavailable("there is no memory for CUPTI's buffers");
  // A fork would make every page fault again, and a huge page takes a while to fault.
  madvise(memory, kSlots * kSlotBytes, MADV_WIPEONFORK);
  madvise(memory, kSlots * kSlotBytes, MADV_NOHUGEPAGE);
  std::memset(memory, 0, kTouchedSlots * kSlotBytes);
  for (size_t slot = kSlots; slot-- > 0;) free_.push_back(static_cast<uint8_t*>(memory) + slot * kSlotBytes);
  filled_.reserve(kSlots);
}

BufferPool::Buffer BufferPool::lend() {
  const std::lock_guard lock(mutex_);
  if (free_.empty()) return {};
  // A burst must not wait for fit_to_rate(): each buffer holds up launches, and small ones would use up the slots.
  if (++lent_since_fit_ % kBuffersOfABurst == 0) size_ = std::min(4 * size_, kSlotBytes);
  const Buffer buffer(free_.back(), size_);
  free_.pop_back();
  return buffer;
}

void BufferPool::take_back(Buffer filled) {
  const std::lock_guard lock(mutex_);
  if (filled.data() != nullptr) filled_.push_back(filled);
}

std::vector<BufferPool::Buffer> BufferPool::collect() {
  std::vector<Buffer> taken;
  taken.reserve(kSlots);
  const std::lock_guard lock(mutex_);
  taken.swap(filled_);
  return taken;
}

void BufferPool::recycle(Buffer filled) {
  std::memset(filled.data(), 0, std::min(kSlotBytes, filled.size() + kSmallestBuffer));
  const std::lock_guard lock(mutex_);
  free_.push_back(filled.data());
}

void BufferPool::discard() {
  for (std::unique_lock lock(mutex_); !filled_.empty(); lock.lock()) {
    const Buffer filled = filled_.back();
    filled_.pop_back();
    lock.unlock();
    recycle(filled);
  }
}

void BufferPool::fit_to_rate(double bytes_per_second) {
  const auto pages = static_cast<size_t>(bytes_per_second * kSecondsToFill / kSmallestBuffer);
  const std::lock_guard lock(mutex_);
  lent_since_fit_ = 0;
  size_ = std::clamp(pages * kSmallestBuffer, kSmallestBuffer, kSlotBytes);
}

}  // namespace gapscope::cupti
