// Upload, kernel and download each have a stream, but share one buffer, so each waits for the other two. With a
// buffer for each stage they run side by side, as far as the GPU's copy engines allow.
#include <algorithm>

#include "probes/machine/gpu/duration.cuh"
#include "probes/machine/gpu/resources.h"
#include "scenarios/harness/step_loop.h"

namespace gapscope::scenario {

__global__ void increment_chunk(uint4* values, size_t count, int64_t ns) {
  const gpu::LastAtLeast duration(ns);
  for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += size_t{gridDim.x} * blockDim.x) {
    const uint4 value = values[i];
    values[i] = {value.x + 1, value.y + 1, value.z + 1, value.w + 1};
  }
}

// A chunk's memory, and the events that pass it from stage to stage.
struct Slot {
  explicit Slot(size_t count)
      : in(gpu::pinned_array<uint4>(count)),
        out(gpu::pinned_array<uint4>(count)),
        device(gpu::device_array<uint4>(count)) {
    std::fill_n(in.get(), count, uint4{});
  }

  gpu::PinnedArray<uint4> in;
  gpu::PinnedArray<uint4> out;
  gpu::DeviceArray<uint4> device;
  gpu::Event uploaded = gpu::make_event();
  gpu::Event computed = gpu::make_event();
  gpu::Event downloaded = gpu::make_event();
};

static Figures run_copy_overlap(const Settings& settings) {
  const size_t count = (static_cast<size_t>(settings.number("chunk-mib")) << 20) / sizeof(uint4);
  const int64_t kernel_ns = settings.number("kernel-us") * int64_t{1000};
  // The direction that is left out still moves one value, by which the result is checked.
  const size_t count_up = settings.text("direction") == "download" ? 1 : count;
  const size_t count_down = settings.text("direction") == "upload" ? 1 : count;
  const std::map<std::string, int> buffers = {{"one-buffer", 1}, {"two-buffers", 2}, {"three-buffers", 3}};
  std::vector<Slot> slots;
  while (std::ssize(slots) < buffers.at(settings.variant)) slots.emplace_back(count);
  const auto uploads = gpu::make_stream();
  const auto kernels = gpu::make_stream();
  const auto downloads = gpu::make_stream();

  const auto collect = [&](const Slot& slot) {
    gpu::wait_for(slot.downloaded);
    const size_t last = std::min(count_up, count_down) - 1;
    expect(slot.out[0].x == slot.in[0].x + 1 && slot.out[last].w == 1, "a chunk came back wrong");
  };
  const Timing timing = run_steps(settings.seconds, [&](size_t step) {
    const Slot& slot = slots[step % slots.size()];
    if (step >= slots.size()) collect(slot);
    slot.in[0].x = static_cast<unsigned>(step);
    gpu::upload(slot.device.get(), slot.in.get(), count_up, uploads);
    gpu::record(slot.uploaded, uploads);
    gpu::check(cudaStreamWaitEvent(kernels.get(), slot.uploaded.get()));
    increment_chunk<<<64, 512, 0, kernels.get()>>>(slot.device.get(), count, kernel_ns);
    gpu::record(slot.computed, kernels);
    gpu::check(cudaStreamWaitEvent(downloads.get(), slot.computed.get()));
    gpu::download(slot.out.get(), slot.device.get(), count_down, downloads);
    gpu::record(slot.downloaded, downloads);
  });
  for (size_t i = 0; i < std::min(slots.size(), timing.step_ns.size()); ++i) collect(slots[i]);

  int engines = 0;
  gpu::check(cudaDeviceGetAttribute(&engines, cudaDevAttrAsyncEngineCount, 0));
  const auto step_gb = static_cast<double>((count_up + count_down) * sizeof(uint4)) / 1e9;
  return timing.figures({{"copied_gb_per_s", "copied, both ways in sum", step_gb * timing.steps_per_second(), "GB/s"},
                         {"copy_engines", "copy engines", static_cast<double>(engines)}});
}

Scenario copy_overlap() {
  return {.name = "copy-overlap",
          .summary = "One buffer is reused, so upload, kernel and download take turns.",
          .variants = {{"one-buffer", "the stages take turns"},
                       {"two-buffers", "enough when only one direction carries data"},
                       {"three-buffers", "a buffer for each stage"}},
          .fixed = "three-buffers",
          .seconds = 0.5,
          .options = {{.name = "direction",
                       .initial = "both",
                       .help = "which way the chunks go",
                       .choices = {"both", "upload", "download"}},
                      {"chunk-mib", "16", "a chunk's size", 1, 1024},
                      {"kernel-us", "600", "compute for each chunk", 0, 100'000}},
          .run = run_copy_overlap};
}

}  // namespace gapscope::scenario
