#include "analyzers/causes/cause.h"

namespace gapscope {

constexpr CauseDefinition definitions::kCudaAlloc{
    .topic = {.id = "cuda_alloc",
              .title = "CUDA allocation",
              .meaning = "A thread was allocating, freeing or pinning memory through CUDA. These calls can take many "
                         "milliseconds, and hold a driver lock that blocks launches on every thread.",
              .recognised = "The launching thread is in such a call, or is blocked by another thread's.",
              .look_alikes = "Time that cudaFree spends waiting for the GPU is not counted.",
              .fix = "Allocate once, before the loop, and reuse the buffers; or use a pool (cudaMallocAsync with a "
                     "release threshold)."},
    .origin = Origin::kDriver,
    .charged_to = ChargedTo::kThread,
    .renamed_by = {Renamer::kAwaitedWork, Renamer::kTask},
    .located_title = "CUDA allocation",
    .counts_however_short = true,
    .leads_however_short = true,
};

}  // namespace gapscope
