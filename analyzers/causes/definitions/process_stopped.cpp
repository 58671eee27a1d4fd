#include "analyzers/causes/cause.h"

namespace gapscope {

constexpr CauseDefinition definitions::kProcessStopped{
    .topic = {.id = "process_stopped",
              .title = "Process stopped",
              .meaning = "SIGSTOP, a debugger, a sampling tool or a cgroup freezer stopped the whole process.",
              .recognised = "All threads, including the driver's, stop and resume together.",
              .look_alikes = "During garbage collection (gc_pause), one thread keeps running.",
              .fix = "Find what sends the signal: a job scheduler's suspend, a CPU limiter, a debugger, or py-spy "
                     "without --nonblocking."},
    .origin = Origin::kHost,
    .charged_to = ChargedTo::kProcess,
    .seen = "During the gaps, the trace shows that a signal has stopped the process.",
    .holds_all_threads = true,
};

}  // namespace gapscope
