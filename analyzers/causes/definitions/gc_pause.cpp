#include "analyzers/causes/cause.h"

namespace gapscope {

constexpr CauseDefinition definitions::kGcPause{
    .topic = {.id = "gc_pause",
              .title = "Garbage collection",
              .meaning = "A garbage collector, or another stop-the-world pause, suspended the program's threads.",
              .recognised = "The trace records the collection, the stack shows the runtime suspending the thread, or "
                            "several threads stop together and resume when the only running thread finishes.",
              .look_alikes = "Workers waiting at a barrier look the same. nsys does not record Python's garbage "
                             "collections, so they may appear as host_compute.",
              .fix = "Allocate less in the loop, choose a low-pause collector, or keep more work queued than the "
                     "longest pause."},
    .origin = Origin::kHost,
    .charged_to = ChargedTo::kProcess,
    .seen = "During the gaps, the trace shows a garbage collection that pauses {launcher}.",
    .holds_all_threads = true,
};

}  // namespace gapscope
