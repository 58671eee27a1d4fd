#pragma once

#include <cstdint>

#include "probes/machine/gpu/resources.h"

namespace gapscope::scenario {

// GPU work of a chosen length, for the scenarios whose story is on the host. Each launch leaves its mark on the
// result, so that one that was lost or ran twice shows.
class Workload {
 public:
  static constexpr size_t kValues = 4096;

  explicit Workload(int kernel_us);

  const gpu::Stream& stream() const { return stream_; }

  // With `scratch`, the values pass through it: it must hold kValues.
  void launch(uint32_t* scratch = nullptr) const;

  // Throws WrongResult unless the kernel ran that often.
  void verify(size_t launches) const;

 private:
  int64_t kernel_ns_;
  gpu::Stream stream_ = gpu::make_stream();
  gpu::DeviceArray<uint32_t> values_ = gpu::device_array<uint32_t>(kValues);
  gpu::PinnedArray<uint32_t> result_ = gpu::pinned_array<uint32_t>(kValues);
};

}  // namespace gapscope::scenario
