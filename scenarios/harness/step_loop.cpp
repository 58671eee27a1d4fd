#include "scenarios/harness/step_loop.h"

#include <atomic>
#include <csignal>
#include <utility>

#include "probes/machine/gpu/resources.h"
#include "probes/machine/timing.h"
#include "probes/nvtx/nvtx.h"

namespace gapscope::scenario {
namespace {

std::atomic<bool> interrupted = false;

// The first signal ends the loop, so that the figures are printed and the files removed; a second ends the program.
void end_loop_on(int signal) {
  struct sigaction action {};
  action.sa_handler = [](int) { interrupted = true; };
  action.sa_flags = SA_RESETHAND | SA_RESTART;
  sigaction(signal, &action, nullptr);
}

}  // namespace

Figures Timing::figures(const Figures& more) const {
  const machine::Spread step = machine::spread_of(step_ns);
  Figures all = {{"steps", "steps", steps(), ""},
                 {"steps_per_s", "throughput", steps_per_second(), "steps/s"},
                 {"median_step_us", "median step", step.median / 1e3, "µs"},
                 {"worst_stall_ms", "worst stall", (step.max - step.median) / 1e6, "ms"},
                 {"cpu_percent", "CPU use of the loop's thread", cpu_percent(), "%"}};
  all.insert(all.end(), more.begin(), more.end());
  return all;
}

Timing run_steps(double seconds, const std::function<void(size_t)>& step) {
  end_loop_on(SIGINT);
  end_loop_on(SIGTERM);
  nvtx::name_this_thread("pipeline");
  Timing timing;
  timing.step_ns.reserve(1 << 20);
  const nvtx::Range whole("run");
  const int64_t cpu_start = machine::thread_cpu_ns();
  const int64_t start = machine::now_ns();
  int64_t now = start;
  do {
    const nvtx::Range range("step");
    step(timing.step_ns.size());
    const int64_t before = std::exchange(now, machine::now_ns());
    timing.step_ns.push_back(static_cast<double>(now - before));
  } while (static_cast<double>(now - start) < seconds * 1e9 && !interrupted);
  gpu::check(cudaGetLastError());
  gpu::check(cudaDeviceSynchronize());
  timing.wall_ns = static_cast<double>(machine::now_ns() - start);
  timing.cpu_ns = static_cast<double>(machine::thread_cpu_ns() - cpu_start);
  return timing;
}

}  // namespace gapscope::scenario
