#include "analyzers/causes/cause.h"

namespace gapscope {

constexpr CauseDefinition definitions::kCpuThrottled{
    .topic = {.id = "cpu_throttled",
              .title = "Throttled by a CPU quota",
              .meaning = "The process used up its cgroup's CPU quota (a container's CPU limit), so Linux paused it "
                         "until the next period (100 ms by default).",
              .recognised = "The trace records it, or running threads are descheduled and resume together. "
                            "nr_throttled in cpu.stat confirms it.",
              .look_alikes = "Preemption by a task outside the trace looks similar.",
              .fix = "Raise or remove the container's CPU limit, or use less CPU: run fewer worker threads, and use "
                     "blocking waits instead of spinning."},
    .origin = Origin::kHost,
    .charged_to = ChargedTo::kProcess,
    .seen = "During the gaps, the trace shows that {launcher} has used up its CPU quota.",
};

}  // namespace gapscope
