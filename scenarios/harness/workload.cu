#include "scenarios/harness/workload.h"

#include "probes/machine/gpu/duration.cuh"
#include "scenarios/harness/scenario.h"

namespace gapscope::scenario {

__global__ void advance(uint32_t* values, volatile uint32_t* scratch, int64_t ns) {
  const gpu::LastAtLeast duration(ns);
  const uint32_t i = blockIdx.x * blockDim.x + threadIdx.x;
  if (scratch != nullptr) scratch[i] = values[i];
  values[i] = (scratch != nullptr ? scratch[i] : values[i]) + i;
}

Workload::Workload(int kernel_us) : kernel_ns_(kernel_us * int64_t{1000}) {
  gpu::check(cudaMemsetAsync(values_.get(), 0, kValues * sizeof(uint32_t), stream_.get()));
}

void Workload::launch(uint32_t* scratch) const {
  advance<<<kValues / 256, 256, 0, stream_.get()>>>(values_.get(), scratch, kernel_ns_);
}

void Workload::verify(size_t launches) const {
  gpu::download(result_.get(), values_.get(), kValues, stream_);
  gpu::wait_for(stream_);
  for (size_t i = 0; i < kValues; ++i) {
    expect(result_[i] == static_cast<uint32_t>(i * launches), "the kernel did not run once for each launch");
  }
}

}  // namespace gapscope::scenario
