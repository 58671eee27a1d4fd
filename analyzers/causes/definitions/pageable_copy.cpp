#include "analyzers/causes/cause.h"

namespace gapscope {

constexpr CauseDefinition definitions::kPageableCopy{
    .topic = {.id = "pageable_copy",
              .title = "Copying from unpinned memory",
              .meaning = "The driver was staging a copy through its own pinned buffer, because the program's memory is "
                         "pageable. Even cudaMemcpyAsync blocks meanwhile.",
              .recognised = "The gap falls within a large copy to or from pageable memory.",
              .look_alikes = "Pinning memory for each copy is slower still (cuda_alloc).",
              .fix = "Keep the host buffers in pinned memory, allocated once (cudaMallocHost, or pin_memory=True), and "
                     "copy asynchronously."},
    .origin = Origin::kDriver,
    .charged_to = ChargedTo::kThread,
    .renamed_by = {Renamer::kAwaitedWork, Renamer::kTask},
    .counts_however_short = true,
};

}  // namespace gapscope
