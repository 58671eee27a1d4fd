#include "analyzers/causes/cause.h"

namespace gapscope {

constexpr CauseDefinition definitions::kCpuThrottled{
    .topic = {.id = "cpu_throttled",
              .title = "Throttled by a CPU quota",
              .meaning = "The process used up its cgroup's CPU quota, and the kernel held all its threads until the "
                         "next period, 100 ms by default. Container CPU limits work like this.",
              .recognised =
                  "The trace states the throttling; or running threads leave their CPUs with nobody taking over, and "
                  "return together or on the period's grid. nr_throttled in the cgroup's cpu.stat confirms it.",
              .look_alikes = "Preemption by a task outside the trace. A stop signal also wakes the sleeping threads.",
              .fix = "Raise or remove the container's CPU limit, or use less CPU: fewer worker threads, and blocking "
                     "in place of spinning waits."},
    .origin = Origin::kHost,
    .charged_to = ChargedTo::kProcess,
    .seen = "During the gaps, the trace records that the CPU quota of {launcher} is used up.",
};

}  // namespace gapscope
