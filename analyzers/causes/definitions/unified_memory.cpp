#include "analyzers/causes/cause.h"

namespace gapscope {

constexpr CauseDefinition definitions::kUnifiedMemory{
    .topic = {.id = "unified_memory",
              .title = "Unified-memory migration",
              .meaning = "Work waited while managed pages migrated between host and GPU.",
              .recognised = "The gap borders on a page migration.",
              .look_alikes = "Migrations appear only if unified-memory tracing is on.",
              .fix = "Prefetch with cudaMemPrefetchAsync, set cudaMemAdvise hints, or use explicit copies."},
    .origin = Origin::kDevice,
    .charged_to = ChargedTo::kThread,
    .renamed_by = {Renamer::kTask},
};

}  // namespace gapscope
