#include "analyzers/causes/cause.h"

namespace gapscope {

constexpr CauseDefinition definitions::kPreempted{
    .topic = {.id = "preempted",
              .title = "Preempted by another task",
              .meaning = "The thread was ready to run, but the scheduler gave its CPU to another task.",
              .recognised = "Another thread takes over the CPU, although this one made no blocking call. In a trace "
                            "without context switches, the sign is a sched_yield of 1 ms or more.",
              .look_alikes =
                  "A CPU quota (cpu_throttled) or an untraced blocking call also takes a thread off the CPU.",
              .fix = "Give the launching thread a core of its own (taskset, sched_setaffinity), or lower the other "
                     "task's priority; and do not start more busy threads than there are cores."},
    .origin = Origin::kHost,
    .charged_to = ChargedTo::kThread,
    .renamed_by = {Renamer::kPattern},
};

}  // namespace gapscope
