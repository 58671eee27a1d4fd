#include "analyzers/causes/cause.h"

namespace gapscope {

constexpr CauseDefinition definitions::kProcessStopped{
    .topic = {.id = "process_stopped",
              .title = "Process stopped",
              .meaning = "The whole process was stopped, by SIGSTOP, a debugger, a sampling tool that attaches, or a "
                         "cgroup freezer.",
              .recognised = "Every thread, the sleeping ones and the driver's too, is switched at the same two "
                            "moments, and none runs in between.",
              .look_alikes = "A collector never stops the driver's threads, and one thread keeps running (gc_pause).",
              .fix = "Find what sends the signal: a job scheduler's suspend, a CPU limiter, a debugger, or py-spy "
                     "without --nonblocking."},
    .origin = Origin::kHost,
    .charged_to = ChargedTo::kProcess,
    .seen = "During the gaps, the trace records that the process is stopped by a signal.",
    .holds_all_threads = true,
};

}  // namespace gapscope
