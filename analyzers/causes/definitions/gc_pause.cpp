#include "analyzers/causes/cause.h"

namespace gapscope {

constexpr CauseDefinition definitions::kGcPause{
    .topic = {.id = "gc_pause",
              .title = "Garbage collection",
              .meaning = "A garbage collector, or any other stop-the-world pause, held the program's threads. A thread "
                         "inside a CUDA call runs on, and is held as it returns.",
              .recognised =
                  "The trace states the collection; or a language runtime parked the thread while its collector ran; "
                  "or several threads stop together and resume as the one thread that kept running, and made no CUDA "
                  "call, finishes. That last sign is not used where the trace states Python's collections.",
              .look_alikes = "A stop signal also halts the driver's own threads (process_stopped). Workers waiting at "
                             "a barrier for one thread's serial section look the same as a collection. nsys does not "
                             "record Python's collections: with a stripped interpreter they show as host_compute.",
              .fix = "Allocate less in the loop, choose a low-pause collector, or keep more work queued than the "
                     "longest pause."},
    .origin = Origin::kHost,
    .charged_to = ChargedTo::kProcess,
    .seen = "During the gaps, the trace records a collection that holds {launcher}.",
    .holds_all_threads = true,
};

}  // namespace gapscope
