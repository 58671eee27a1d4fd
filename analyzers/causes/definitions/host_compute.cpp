#include "analyzers/causes/cause.h"

namespace gapscope {

constexpr CauseDefinition definitions::kHostCompute{
    .topic =
        {.id = "host_compute",
         .title = "Computing on the CPU",
         .meaning = "The launching thread was computing, or waiting for a thread that was.",
         .recognised = "The thread runs for 0.5 ms or more between CUDA calls. CPU samples name the function.",
         .look_alikes =
             "Time in the operating system is page_faults. Python's garbage collection can look like computing.",
         .fix = "Queue the next GPU work before computing, so that the two overlap; or make that code faster, or move "
                "it to another thread."},
    .origin = Origin::kHost,
    .charged_to = ChargedTo::kThread,
    .renamed_by = {Renamer::kStoppedWorld, Renamer::kAwaitedWork, Renamer::kTask, Renamer::kLog},
    .located_title = "Computing",
};

}  // namespace gapscope
