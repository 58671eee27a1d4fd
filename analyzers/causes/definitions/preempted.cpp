#include "analyzers/causes/cause.h"

namespace gapscope {

constexpr CauseDefinition definitions::kPreempted{
    .topic = {.id = "preempted",
              .title = "Preempted by another task",
              .meaning = "The thread was ready to run, but the scheduler gave its CPU to another task.",
              .recognised = "The thread leaves the CPU outside any blocking call, and another thread takes that very "
                            "CPU; or, where the trace has no scheduling, a sched_yield takes a millisecond or more.",
              .look_alikes = "A cgroup quota (cpu_throttled) looks the same, except that nobody takes the CPU. A "
                             "blocking call that the profiler does not trace also shows as time off the CPU.",
              .fix = "Give the launching thread a core of its own (taskset, sched_setaffinity), or lower the other "
                     "task's priority; and do not start more busy threads than there are cores."},
    .origin = Origin::kHost,
    .charged_to = ChargedTo::kThread,
    .renamed_by = {Renamer::kPattern},
};

}  // namespace gapscope
