// Each step sends its parameters one int at a time, half by cudaMemcpyToSymbol and half by cudaMemcpy. Every such
// call is a round trip to the GPU, however little it carries.
#include "probes/machine/gpu/duration.cuh"
#include "probes/machine/gpu/resources.h"
#include "probes/machine/timing.h"
#include "probes/nvtx/nvtx.h"
#include "scenarios/harness/step_loop.h"

namespace gapscope::scenario {

constexpr int kMaxParameters = 256;
struct Parameters {
  uint32_t values[kMaxParameters];
};

__constant__ Parameters constant_parameters;

// The first `in_constant` parameters are in constant memory, and the rest in global memory.
__global__ void add_copied(const uint32_t* global, int in_constant, int count, uint32_t* total, int64_t ns) {
  const gpu::LastAtLeast duration(ns);
  const auto i = static_cast<int>(threadIdx.x);
  if (i < count) atomicAdd(total, i < in_constant ? constant_parameters.values[i] : global[i]);
}

__global__ void add_passed(Parameters parameters, int count, uint32_t* total, int64_t ns) {
  const gpu::LastAtLeast duration(ns);
  if (static_cast<int>(threadIdx.x) < count) atomicAdd(total, parameters.values[threadIdx.x]);
}

static void copy_each(const uint32_t* values, uint32_t* global, int in_constant, int count) {
  constexpr size_t kSize = sizeof(uint32_t);
  for (int i = 0; i < in_constant; ++i)
    gpu::check(cudaMemcpyToSymbol(constant_parameters, values + i, kSize, i * kSize));
  for (int i = in_constant; i < count; ++i)
    gpu::check(cudaMemcpy(global + i, values + i, kSize, cudaMemcpyHostToDevice));
}

static Figures run_tiny_copies(const Settings& settings) {
  const int count = settings.number("values");
  const int64_t kernel_ns = settings.number("kernel-us") * int64_t{1000};
  const std::string& variant = settings.variant;
  const int in_constant = variant == "one-by-one" ? count / 2 : 0;
  const auto stream = gpu::make_stream();
  const auto global = gpu::device_array<uint32_t>(kMaxParameters);
  const auto total = gpu::device_array<uint32_t>(1);
  const auto pinned = gpu::pinned_array<Parameters>(1);
  Parameters pageable{};
  uint32_t* values = variant == "one-by-one" ? pageable.values : pinned[0].values;
  gpu::check(cudaMemset(total.get(), 0, sizeof(uint32_t)));

  const auto send = [&] {
    const nvtx::Range range("parameters");
    if (variant == "one-by-one") copy_each(values, global.get(), in_constant, count);
    if (variant == "batch") gpu::upload(global.get(), values, count, stream);
    for (int i = 0; variant == "async" && i < count; ++i) gpu::upload(global.get() + i, values + i, 1, stream);
  };
  uint32_t expected = 0;
  double sending_ns = 0;
  const Timing timing = run_steps(settings.seconds, [&](size_t step) {
    for (int i = 0; i < count; ++i) expected += values[i] = static_cast<uint32_t>(step + i);
    sending_ns += machine::time_ns(send);
    if (variant == "arguments") {
      add_passed<<<1, kMaxParameters, 0, stream.get()>>>(pinned[0], count, total.get(), kernel_ns);
    } else {
      add_copied<<<1, kMaxParameters, 0, stream.get()>>>(global.get(), in_constant, count, total.get(), kernel_ns);
    }
    gpu::wait_for(stream);
  });

  gpu::download(pinned[0].values, total.get(), 1, stream);
  gpu::wait_for(stream);
  expect(pinned[0].values[0] == expected, "the kernel did not see every parameter");
  return timing.figures({{"send_us_per_value", "sending one value", sending_ns / timing.steps() / count / 1e3, "µs"}});
}

Scenario tiny_copies() {
  return {.name = "tiny-copies",
          .summary = "Parameters go to the GPU one int at a time, each in a synchronous copy.",
          .variants = {{"one-by-one", "cudaMemcpyToSymbol and cudaMemcpy for each value"},
                       {"async", "an asynchronous copy for each value, and one sync"},
                       {"batch", "one copy for all values"},
                       {"arguments", "no copy: the values are kernel arguments"}},
          .fixed = "batch",
          .seconds = 0.5,
          .options = {{"values", "32", "ints in each step", 1, kMaxParameters},
                      {"kernel-us", "300", "compute in each step", 0, 100'000}},
          .run = run_tiny_copies};
}

}  // namespace gapscope::scenario
