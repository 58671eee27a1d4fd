#include "analyzers/causes/cause.h"

namespace gapscope {

constexpr CauseDefinition definitions::kPageFaults{
    .topic = {.id = "page_faults",
              .title = "Page faults and memory mapping",
              .meaning = "A thread was busy in the operating system: touching fresh pages, or mapping and unmapping "
                         "memory. Each large malloc and free in a loop does this.",
              .recognised = "Time in mmap, munmap and their like, or time on the CPU with far fewer user-mode samples "
                            "than its length calls for.",
              .look_alikes = "Any system call that the profiler does not trace is kernel time too.",
              .fix = "Allocate large buffers once and reuse them, or keep freed memory in the process "
                     "(MALLOC_MMAP_THRESHOLD_, MALLOC_TRIM_THRESHOLD_). Huge pages make the first touch cheaper."},
    .origin = Origin::kHost,
    .charged_to = ChargedTo::kThread,
    .renamed_by = {Renamer::kStoppedWorld, Renamer::kAwaitedWork, Renamer::kTask, Renamer::kLog},
    .seen = "During the gaps, the trace records dense page faults on {culprit}, which is mostly in the kernel.",
};

}  // namespace gapscope
