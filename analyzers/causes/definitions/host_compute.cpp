#include "analyzers/causes/cause.h"

namespace gapscope {

constexpr CauseDefinition definitions::kHostCompute{
    .topic =
        {.id = "host_compute",
         .title = "Computing on the CPU",
         .meaning =
             "A thread was busy in its own code, and the launching thread either was that thread or waited for it.",
         .recognised = "The thread is on the CPU for half a millisecond or more between CUDA calls. CPU samples name "
                       "the function.",
         .look_alikes =
             "Few samples for the time mean that the kernel did the work (page_faults). Python's collections look like "
             "computing in a stripped interpreter. Microseconds between launches are launch_bound.",
         .fix = "Queue the next GPU work before computing, so that the two overlap; or make that code faster, or move "
                "it to another thread."},
    .origin = Origin::kHost,
    .charged_to = ChargedTo::kThread,
    .renamed_by = {Renamer::kStoppedWorld, Renamer::kAwaitedWork, Renamer::kTask, Renamer::kLog},
    .located_title = "Computing",
};

}  // namespace gapscope
