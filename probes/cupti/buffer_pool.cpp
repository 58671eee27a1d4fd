#include "probes/cupti/buffer_pool.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>

#include "probes/cupti/library.h"

namespace gapscope::cupti {
namespace {

// CUPTI holds up launches while it completes a buffer, so a fast thread needs large ones. Each thread holds one, so
// there must also be many.
constexpr size_t kLargeSlot = 512 << 10;
constexpr size_t kLargeSlots = 32;
constexpr size_t kSmallSlot = 128 << 10;
constexpr size_t kSmallSlots = 192;
constexpr size_t kSlots = kLargeSlots + kSmallSlots;
constexpr size_t kTouchedBytes = 5 << 20;  // of each kind; the rest takes memory only if a burst needs it
constexpr double kSecondsToFill = 0.05;
constexpr size_t kBuffersOfABurst = 8;  // twice what a steady rate takes from one fit to the next

}  // namespace

BufferPool::Shelf::Shelf(size_t slots, size_t bytes_each) : slot_bytes(bytes_each) {
  void* mapped = mmap(nullptr, slots * slot_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) throw Unavailable("there is no memory for CUPTI's buffers");
  memory = {static_cast<uint8_t*>(mapped), slots * slot_bytes};
  // A fork would make every page fault again, and a huge page takes a while to fault.
  madvise(mapped, memory.size(), MADV_WIPEONFORK);
  madvise(mapped, memory.size(), MADV_NOHUGEPAGE);
  clear();
}

void BufferPool::Shelf::clear() {
  madvise(memory.data(), memory.size(), MADV_DONTNEED);
  std::memset(memory.data(), 0, kTouchedBytes);
  free.clear();
  for (size_t slot = memory.size() / slot_bytes; slot-- > 0;) free.push_back(memory.data() + slot * slot_bytes);
}

void BufferPool::reset() {
  const std::lock_guard lock(mutex_);
  small_.clear();
  large_.clear();
  lent_.clear();
  filled_.clear();
}

BufferPool::BufferPool() : small_(kSmallSlots, kSmallSlot), large_(kLargeSlots, kLargeSlot) {
  lent_.reserve(kSlots);
  filled_.reserve(kSlots);
}

BufferPool::Buffer BufferPool::lend() {
  const std::lock_guard lock(mutex_);
  // A burst must not wait for fit_to_rate(): each buffer holds up launches, and small ones would use up the slots.
  if (++lent_since_fit_ % kBuffersOfABurst == 0) size_ = std::min(4 * size_, kLargeSlot);
  Shelf& shelf = small_.free.empty() || (size_ > kSmallSlot && !large_.free.empty()) ? large_ : small_;
  if (shelf.free.empty()) return {};
  const Buffer buffer(shelf.free.back(), std::min(size_, shelf.slot_bytes));
  shelf.free.pop_back();
  lent_.push_back(buffer);
  return buffer;
}

void BufferPool::take_back(Buffer filled) {
  const std::lock_guard lock(mutex_);
  std::erase_if(lent_, [&](Buffer buffer) { return buffer.data() == filled.data(); });
  if (filled.data() != nullptr) filled_.push_back(filled);
}

std::vector<BufferPool::Buffer> BufferPool::lent() {
  std::vector<Buffer> buffers;
  buffers.reserve(kSlots);
  const std::lock_guard lock(mutex_);
  buffers.assign(lent_.begin(), lent_.end());
  return buffers;
}

std::vector<BufferPool::Buffer> BufferPool::collect() {
  std::vector<Buffer> taken;
  taken.reserve(kSlots);
  const std::lock_guard lock(mutex_);
  taken.swap(filled_);
  return taken;
}

void BufferPool::recycle(Buffer filled) {
  Shelf& shelf = large_.holds(filled.data()) ? large_ : small_;
  std::memset(filled.data(), 0, std::min(shelf.slot_bytes, filled.size() + kSmallestBuffer));
  const std::lock_guard lock(mutex_);
  shelf.free.push_back(filled.data());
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
  size_ = std::clamp(pages * kSmallestBuffer, kSmallestBuffer, kLargeSlot);
}

}  // namespace gapscope::cupti
