// out[i] = table[indices[i]]: random reads and coalesced writes, with a sync after each launch. The scattered reads
// look guilty, but at these sizes the table sits in the cache and the round trip to the host is what costs.
#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "probes/machine/gpu/resources.h"
#include "scenarios/harness/step_loop.h"

namespace gapscope::scenario {

__global__ void gather_values(const uint32_t* table, const uint32_t* indices, uint32_t* out, size_t count,
                              uint32_t step) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) out[i] = table[indices[i]] + step;
}

static Figures run_gather(const Settings& settings) {
  const size_t elements = settings.number("elements");
  const size_t count = settings.number("indices");
  const bool sorted = settings.variant.starts_with("sorted");
  const bool sync = settings.variant.ends_with("sync");

  const auto table = gpu::pinned_array<uint32_t>(elements);
  const auto indices = gpu::pinned_array<uint32_t>(count);
  const auto out = gpu::pinned_array<uint32_t>(count);
  std::iota(table.get(), table.get() + elements, 1000);
  std::generate_n(indices.get(), count, [&] { return static_cast<uint32_t>(lrand48() % elements); });
  if (sorted) std::sort(indices.get(), indices.get() + count);

  const auto stream = gpu::make_stream();
  const auto device_table = gpu::device_array<uint32_t>(elements);
  const auto device_indices = gpu::device_array<uint32_t>(count);
  const auto device_out = gpu::device_array<uint32_t>(count);
  gpu::upload(device_table.get(), table.get(), elements, stream);
  gpu::upload(device_indices.get(), indices.get(), count, stream);
  gpu::wait_for(stream);

  const Timing timing = run_steps(settings.seconds, [&](size_t step) {
    gather_values<<<(count + 255) / 256, 256, 0, stream.get()>>>(device_table.get(), device_indices.get(),
                                                                 device_out.get(), count, static_cast<uint32_t>(step));
    if (sync) gpu::wait_for(stream);
  });

  gpu::download(out.get(), device_out.get(), count, stream);
  gpu::wait_for(stream);
  const auto last_step = static_cast<uint32_t>(timing.step_ns.size() - 1);
  for (size_t i = 0; i < count; ++i) expect(out[i] == table[indices[i]] + last_step, "a gathered value is wrong");
  return timing.figures({{"gather_us", "one gather", timing.mean_step_us(), "µs"}});
}

Scenario gather() {
  return {.name = "gather",
          .summary = "A small kernel reads at random, and the host waits after every launch.",
          .variants = {{"random-sync", "random indices, a sync for each launch"},
                       {"sorted-sync", "sorted indices, a sync for each launch"},
                       {"random-queued", "random indices, no sync"},
                       {"sorted-queued", "sorted indices, no sync"}},
          .fixed = "sorted-queued",
          .seconds = 0.25,
          .options = {{"elements", "100000", "size of the table", 1, 500'000'000},
                      {"indices", "10000", "length of the list", 1, 50'000'000}},
          .run = run_gather};
}

}  // namespace gapscope::scenario
