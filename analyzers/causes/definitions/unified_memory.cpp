#include "analyzers/causes/cause.h"

namespace gapscope {

constexpr CauseDefinition definitions::kUnifiedMemory{
    .topic = {.id = "unified_memory",
              .title = "Unified-memory migration",
              .meaning = "Work waited while managed pages were faulted over between host and GPU.",
              .recognised = "The gap borders on a page migration.",
              .look_alikes = "Migrations are recorded only when unified-memory tracing is supported and on.",
              .fix = "Prefetch with cudaMemPrefetchAsync, set cudaMemAdvise hints, or use explicit copies."},
    .origin = Origin::kDevice,
    .charged_to = ChargedTo::kThread,
    .renamed_by = {Renamer::kTask},
};

}  // namespace gapscope
