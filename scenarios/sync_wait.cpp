// One kernel and one wait in each step. A spinning wait answers at once and burns a core; a blocking wait frees the
// core and answers late. Some waits spin although blocking was asked for.
#include "scenarios/harness/step_loop.h"
#include "scenarios/harness/workload.h"

namespace gapscope::scenario {
namespace {

// From here on a blocking wait's wake-up is a small part of the step.
constexpr int kLongKernelUs = 5000;

unsigned device_flags(const std::string& variant, int kernel_us) {
  if (variant == "yield") return cudaDeviceScheduleYield;
  if (variant == "blocking" || variant == "event-flags" || variant == "poll") return cudaDeviceScheduleBlockingSync;
  if (variant == "by-length" && kernel_us >= kLongKernelUs) return cudaDeviceScheduleBlockingSync;
  return cudaDeviceScheduleSpin;
}

void poll_stream(const gpu::Stream& stream) {
  cudaError_t state = cudaErrorNotReady;
  while (state == cudaErrorNotReady) state = cudaStreamQuery(stream.get());
  gpu::check(state);
}

Figures run_sync_wait(const Settings& settings) {
  const std::string& variant = settings.variant;
  const int kernel_us = settings.number("kernel-us");
  gpu::check(cudaSetDeviceFlags(device_flags(variant, kernel_us)));
  const auto done = gpu::make_event(cudaEventDisableTiming | (variant == "event-blocking" ? cudaEventBlockingSync : 0));
  const Workload work(kernel_us);

  const auto step = [&](size_t) {
    work.launch();
    if (variant.starts_with("event")) {
      gpu::record(done, work.stream());
      gpu::wait_for(done);
    } else if (variant == "poll") {
      poll_stream(work.stream());
    } else {
      gpu::wait_for(work.stream());
    }
  };

  Figures more;
  size_t early_steps = 0;
  if (variant == "late-flags") {
    const Timing early = run_steps(settings.seconds / 2, step);
    early_steps = early.step_ns.size();
    const bool accepted = cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync) == cudaSuccess;
    cudaGetLastError();  // some runtimes refuse once the context exists
    more = {{"early_cpu_percent", "CPU use before the flags were set", early.cpu_percent(), "%"},
            {"flags_accepted", "flags accepted (1) or refused (0)", accepted ? 1.0 : 0.0}};
  }
  const Timing timing = run_steps(early_steps > 0 ? settings.seconds / 2 : settings.seconds, step);
  work.verify(early_steps + timing.step_ns.size());
  more.push_back({"latency_us", "step beyond its kernel", timing.mean_step_us() - kernel_us, "µs"});
  return timing.figures(more);
}

}  // namespace

Scenario sync_wait() {
  return {.name = "sync-wait",
          .summary = "The host spins on a core while it waits for long kernels.",
          .variants = {{"spin", "cudaDeviceScheduleSpin, which the default usually means"},
                       {"yield", "cudaDeviceScheduleYield"},
                       {"blocking", "cudaDeviceScheduleBlockingSync"},
                       {"event", "waits on a plain event"},
                       {"event-blocking", "waits on an event made with cudaEventBlockingSync"},
                       {"event-flags", "asks the device for blocking sync, then waits on a plain event"},
                       {"poll", "asks the device for blocking sync, then polls with cudaStreamQuery"},
                       {"late-flags", "asks for blocking sync only halfway through the run"},
                       {"launch-blocking", "runs under CUDA_LAUNCH_BLOCKING=1", "CUDA_LAUNCH_BLOCKING"},
                       {"by-length", "spins for kernels under 5 ms, and blocks for longer ones"}},
          .fixed = "by-length",
          .seconds = 1,
          .options = {{"kernel-us", "10000", "the kernel's length", 0, 1'000'000}},
          .run = run_sync_wait};
}

}  // namespace gapscope::scenario
