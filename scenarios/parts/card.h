#pragma once

#include <cstdint>
#include <vector>

#include "probes/machine/gpu/resources.h"

namespace gapscope::scenario {

// A simulated acquisition card. It gathers samples in its own memory at a steady rate, and hands them over in two
// pinned buffers by turns. Every sample is 1, but for a buffer's first, which is its number.
class Card {
 public:
  // With a rate of 0 the card always has a buffer ready.
  Card(size_t samples_per_buffer, double bytes_per_second);
  Card(const Card&) = delete;
  Card& operator=(const Card&) = delete;
  ~Card();

  // Waits until the next buffer is full. It stays valid until the second call from now.
  const uint16_t* next_buffer();

  // The most that waited in the card's memory. A card with no rate is taken to run at the mean rate of its reader.
  double peak_backlog_bytes() const;

 private:
  size_t samples_;
  double buffer_ns_;  // how long one takes to fill
  gpu::PinnedArray<uint16_t> buffers_;
  int interrupt_;  // a timer's descriptor, polled as a driver's would be
  std::vector<int64_t> taken_at_;
};

}  // namespace gapscope::scenario
