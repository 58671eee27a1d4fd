#pragma once

#include <cstdint>
#include <mutex>
#include <span>
#include <vector>

namespace gapscope::cupti {

// The buffers that we lend to CUPTI. They are zeroed beforehand, so that the program's threads never are made to.
class BufferPool {
 public:
  using Buffer = std::span<uint8_t>;

  BufferPool();

  // Empty if all are out; CUPTI then drops records, and counts them.
  Buffer lend();
  void take_back(Buffer filled);

  // Those that CUPTI has now.
  std::vector<Buffer> lent();

  // Those taken back since the last call. Each goes to recycle() once it is read.
  std::vector<Buffer> collect();
  void recycle(Buffer filled);

  // Recycles them unread. It allocates nothing, and so cannot throw.
  void discard();

  // Once CUPTI is detached, and has no hold on any.
  void reset();

  // CUPTI keeps a buffer until all work in it has finished, which under a steady queue means until it is full.
  // So buffers are sized to fill in a fraction of a second at the rate seen.
  void fit_to_rate(double bytes_per_second);

 private:
  static constexpr size_t kSmallestBuffer = 4 << 10;

  // Slots of one size.
  struct Shelf {
    Shelf(size_t slots, size_t bytes_each);
    void clear();
    bool holds(const uint8_t* slot) const { return slot >= memory.data() && slot < memory.data() + memory.size(); }

    size_t slot_bytes;
    Buffer memory;
    std::vector<uint8_t*> free;
  };

  std::mutex mutex_;
  Shelf small_;
  Shelf large_;
  std::vector<Buffer> lent_;
  std::vector<Buffer> filled_;
  size_t size_ = 4 * kSmallestBuffer;
  size_t lent_since_fit_ = 0;
};

}  // namespace gapscope::cupti
