// Each step is a long chain of kernels that finish faster than the host can launch them.
#include "scenarios/harness/in_flight.h"
#include "scenarios/harness/step_loop.h"
#include "scenarios/harness/workload.h"

namespace gapscope::scenario {
namespace {

using GraphExec = gpu::Owner<cudaGraphExec_t, cudaGraphExecDestroy>;

GraphExec capture_graph(const gpu::Stream& stream, const std::function<void()>& launches) {
  gpu::check(cudaStreamBeginCapture(stream.get(), cudaStreamCaptureModeGlobal));
  launches();
  cudaGraph_t graph = nullptr;
  gpu::check(cudaStreamEndCapture(stream.get(), &graph));
  const gpu::Owner<cudaGraph_t, cudaGraphDestroy> owner(graph);
  cudaGraphExec_t ready = nullptr;
  gpu::check(cudaGraphInstantiateWithFlags(&ready, graph, 0));
  return GraphExec(ready);
}

Figures run_launch_bound(const Settings& settings) {
  const size_t kernels = settings.number("kernels");
  InFlight in_flight(2);
  const Workload work(settings.number("kernel-us"));
  const auto launch_chain = [&] {
    for (size_t i = 0; i < kernels; ++i) work.launch();
  };
  const GraphExec graph = settings.variant == "graph" ? capture_graph(work.stream(), launch_chain) : nullptr;

  const Timing timing = run_steps(settings.seconds, [&](size_t) {
    if (graph) {
      gpu::check(cudaGraphLaunch(graph.get(), work.stream().get()));
    } else {
      launch_chain();
    }
    in_flight.end_step(work.stream());
  });
  work.verify(timing.step_ns.size() * kernels);
  return timing.figures({{"kernel_us", "one kernel", timing.mean_step_us() / static_cast<double>(kernels), "µs"}});
}

}  // namespace

Scenario launch_bound() {
  return {.name = "launch-bound",
          .summary = "The kernels are so short that the host cannot launch them fast enough.",
          .variants = {{"launches", "a launch for each kernel"}, {"graph", "one graph launch for each step"}},
          .fixed = "graph",
          .seconds = 0.25,
          .options = {{"kernels", "100", "kernels in each step", 1, 10'000},
                      {"kernel-us", "0", "their length; 0 for as short as can be", 0, 100'000}},
          .run = run_launch_bound};
}

}  // namespace gapscope::scenario
