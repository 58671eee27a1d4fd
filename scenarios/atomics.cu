// Counts the set flags of a large array. When every thread adds to one counter, the additions queue at one address:
// the GPU is never idle, and still does a small part of what it could.
#include <numeric>

#include "scenarios/harness/in_flight.h"
#include "scenarios/harness/step_loop.h"

namespace gapscope::scenario {

using Count = unsigned long long;
constexpr unsigned kCountingThreads = 256;
constexpr unsigned kFlagsPerThread = 16;
constexpr unsigned kCounters = 4096;

// Calls found() for each set flag in this thread's share.
template <typename Found>
__device__ void for_each_flag(const uint8_t* flags, Found found) {
  const uint8_t* mine = flags + size_t{blockIdx.x} * kCountingThreads * kFlagsPerThread + threadIdx.x;
  for (unsigned i = 0; i < kFlagsPerThread; ++i) {
    if (mine[i * kCountingThreads] != 0) found();
  }
}

// The sum over this thread's warp, in its first lane.
__device__ unsigned count_in_warp(const uint8_t* flags) {
  unsigned count = 0;
  for_each_flag(flags, [&] { ++count; });
  for (unsigned distance = 16; distance > 0; distance /= 2) count += __shfl_down_sync(~0U, count, distance);
  return count;
}

__global__ void count_together(const uint8_t* flags, Count* counters) {
  for_each_flag(flags, [&] { atomicAdd(counters, Count{1}); });
}

__global__ void count_unguarded(const uint8_t* flags, Count* counters) {
  for_each_flag(flags, [&] { counters[0] += 1; });  // a race: most increments are lost
}

__global__ void count_spread(const uint8_t* flags, Count* counters) {
  Count* mine = counters + (blockIdx.x * kCountingThreads + threadIdx.x) % kCounters;
  for_each_flag(flags, [&] { atomicAdd(mine, Count{1}); });
}

__global__ void count_by_warp(const uint8_t* flags, Count* counters) {
  const unsigned count = count_in_warp(flags);
  if (threadIdx.x % 32 == 0) atomicAdd(counters, Count{count});
}

__global__ void count_by_block(const uint8_t* flags, Count* counters) {
  __shared__ unsigned in_block;
  if (threadIdx.x == 0) in_block = 0;
  __syncthreads();
  const unsigned count = count_in_warp(flags);
  if (threadIdx.x % 32 == 0) atomicAdd(&in_block, count);
  __syncthreads();
  if (threadIdx.x == 0) atomicAdd(counters, Count{in_block});
}

static Figures run_atomics(const Settings& settings) {
  const std::map<std::string, void (*)(const uint8_t*, Count*)> kernels = {{"one-counter", count_together},
                                                                           {"plain", count_unguarded},
                                                                           {"spread", count_spread},
                                                                           {"warp", count_by_warp},
                                                                           {"block", count_by_block}};
  const auto kernel = kernels.at(settings.variant);
  const size_t flag_count = static_cast<size_t>(settings.number("flags-mi")) << 20;
  const auto stream = gpu::make_stream();
  const auto flags = gpu::device_array<uint8_t>(flag_count);
  const auto counters = gpu::device_array<Count>(kCounters);
  const auto counts = gpu::pinned_array<Count>(kCounters);
  InFlight in_flight(4);
  gpu::check(cudaMemsetAsync(flags.get(), 1, flag_count, stream.get()));
  gpu::check(cudaMemsetAsync(counters.get(), 0, kCounters * sizeof(Count), stream.get()));

  const Timing timing = run_steps(settings.seconds, [&](size_t) {
    const size_t blocks = flag_count / kCountingThreads / kFlagsPerThread;
    kernel<<<blocks, kCountingThreads, 0, stream.get()>>>(flags.get(), counters.get());
    in_flight.end_step(stream);
  });

  gpu::download(counts.get(), counters.get(), kCounters, stream);
  gpu::wait_for(stream);
  const Count counted = std::accumulate(counts.get(), counts.get() + kCounters, Count{0});
  const Count increments = flag_count * timing.step_ns.size();
  expect(settings.variant == "plain" ? counted > 0 && counted <= increments : counted == increments,
         "the count is not the number of flags");
  const auto all = static_cast<double>(increments);
  return timing.figures({{"giga_increments_per_s", "increments", all / timing.wall_ns, "G/s"},
                         {"lost_percent", "increments lost", 100 * (1 - static_cast<double>(counted) / all), "%"}});
}

Scenario atomics() {
  return {.name = "atomics",
          .summary = "Every GPU thread adds to the same counter.",
          .variants = {{"one-counter", "atomicAdd on one address"},
                       {"plain", "a plain increment: fast and wrong"},
                       {"spread", "atomicAdd on 4,096 addresses"},
                       {"warp", "summed in each warp, then one atomicAdd"},
                       {"block", "summed in each block, then one atomicAdd"}},
          .fixed = "block",
          .seconds = 0.5,
          .options = {{"flags-mi", "256", "flags to count in each step, in units of 2^20", 1, 4096}},
          .run = run_atomics};
}

}  // namespace gapscope::scenario
