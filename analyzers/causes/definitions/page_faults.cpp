#include "analyzers/causes/cause.h"

namespace gapscope {

constexpr CauseDefinition definitions::kPageFaults{
    .topic =
        {.id = "page_faults",
         .title = "Page faults and memory mapping",
         .meaning =
             "A thread was touching fresh pages, or mapping and unmapping memory, as each large malloc and free does.",
         .recognised = "The thread is in mmap or munmap, or runs with few user-mode CPU samples.",
         .look_alikes = "Any untraced system call looks the same.",
         .fix = "Allocate large buffers once and reuse them, or keep freed memory in the process "
                "(MALLOC_MMAP_THRESHOLD_, MALLOC_TRIM_THRESHOLD_). Huge pages make the first touch cheaper."},
    .origin = Origin::kHost,
    .charged_to = ChargedTo::kThread,
    .renamed_by = {Renamer::kStoppedWorld, Renamer::kAwaitedWork, Renamer::kTask, Renamer::kLog},
    .seen =
        "During the gaps, the trace shows frequent page faults on {culprit}, which runs mostly in the operating "
        "system.",
};

}  // namespace gapscope
