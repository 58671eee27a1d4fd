// The thread that feeds the GPU shares its core with a busy thread, and the scheduler gives each a turn.
#include <thread>

#include "probes/machine/placement.h"
#include "probes/nvtx/nvtx.h"
#include "scenarios/harness/step_loop.h"
#include "scenarios/harness/workload.h"

namespace gapscope::scenario {
namespace {

[[gnu::noinline]] void crunch_numbers(const std::stop_token& stop, int cpu) {
  nvtx::name_this_thread("worker-1");
  machine::run_on({cpu});
  volatile double sum = 0;
  while (!stop.stop_requested()) sum = sum * 0.5 + 1;
}

Figures run_cpu_contention(const Settings& settings) {
  const std::vector<int> cpus = machine::allowed_cpus();
  const bool apart = settings.variant == "own-core";
  if (apart && cpus.size() < 2) throw std::runtime_error("the fix needs two CPUs, and this process may use only one");

  gpu::check(cudaFree(nullptr));  // starts the driver's threads, before they could inherit one core
  const std::jthread worker(crunch_numbers, apart ? cpus.front() : cpus.back());
  machine::run_on({cpus.back()});
  const Workload work(settings.number("kernel-us"));

  const Timing timing = run_steps(settings.seconds, [&](size_t) {
    work.launch();
    gpu::wait_for(work.stream());
  });
  work.verify(timing.step_ns.size());
  return timing.figures();
}

}  // namespace

Scenario cpu_contention() {
  return {.name = "cpu-contention",
          .summary = "A busy thread runs on the same core as the thread that feeds the GPU.",
          .variants = {{"same-core", "both threads are pinned to one core"},
                       {"own-core", "each thread is pinned to its own"}},
          .fixed = "own-core",
          .seconds = 1,
          .options = {{"kernel-us", "400", "compute in each step", 0, 100'000}},
          .run = run_cpu_contention};
}

}  // namespace gapscope::scenario
