// Each step allocates its scratch memory and frees it again. cudaMalloc and cudaFree map and unmap pages in the
// kernel's driver; a pool keeps them mapped.
#include <limits>

#include "scenarios/harness/in_flight.h"
#include "scenarios/harness/step_loop.h"
#include "scenarios/harness/workload.h"

namespace gapscope::scenario {
namespace {

// By default a pool hands its unused memory back at every sync.
void keep_pool_memory() {
  cudaMemPool_t pool = nullptr;
  gpu::check(cudaDeviceGetDefaultMemPool(&pool, 0));
  uint64_t threshold = std::numeric_limits<uint64_t>::max();
  gpu::check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &threshold));
}

void step_with_malloc(const Workload& work, size_t bytes) {
  const auto scratch = gpu::device_array<uint32_t>(bytes / sizeof(uint32_t));
  work.launch(scratch.get());
  gpu::wait_for(work.stream());  // before the memory is freed
}

// The memory is freed in the stream's order, so the host need not wait for the kernel.
void step_with_pool(const Workload& work, size_t bytes) {
  void* scratch = nullptr;
  gpu::check(cudaMallocAsync(&scratch, bytes, work.stream().get()));
  work.launch(static_cast<uint32_t*>(scratch));
  gpu::check(cudaFreeAsync(scratch, work.stream().get()));
}

Figures run_alloc_churn(const Settings& settings) {
  const size_t bytes = static_cast<size_t>(settings.number("scratch-mib")) << 20;
  if (settings.variant == "pool") {
    keep_pool_memory();
    void* first = nullptr;  // fills the pool before the loop
    gpu::check(cudaMallocAsync(&first, bytes, nullptr));
    gpu::check(cudaFreeAsync(first, nullptr));
    gpu::check(cudaDeviceSynchronize());
  }
  InFlight in_flight(2);
  const Workload work(settings.number("kernel-us"));
  const Timing timing = run_steps(settings.seconds, [&](size_t) {
    if (settings.variant == "malloc") return step_with_malloc(work, bytes);
    step_with_pool(work, bytes);
    in_flight.end_step(work.stream());
  });
  work.verify(timing.step_ns.size());
  return timing.figures();
}

}  // namespace

Scenario alloc_churn() {
  return {.name = "alloc-churn",
          .summary = "Device memory is allocated and freed in every step.",
          .variants = {{"malloc", "cudaMalloc and cudaFree"},
                       {"pool", "cudaMallocAsync, with a pool that keeps its memory"}},
          .fixed = "pool",
          .seconds = 0.5,
          .options = {{"scratch-mib", "64", "memory for each step", 1, 16'384},
                      {"kernel-us", "500", "compute in each step", 0, 100'000}},
          .run = run_alloc_churn};
}

}  // namespace gapscope::scenario
