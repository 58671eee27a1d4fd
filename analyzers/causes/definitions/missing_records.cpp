#include "analyzers/causes/cause.h"

namespace gapscope {

constexpr CauseDefinition definitions::kMissingRecords{
    .topic = {.id = "missing_records",
              .title = "Missing records",
              .meaning = "The GPU was probably working, but the profiler lost the records.",
              .recognised = "Launched kernels have no GPU record, or the profiler reports the loss.",
              .look_alikes = "Failed launches leave no record either.",
              .fix = "Check that the launches succeed, and record again with a profiler as new as the driver. Let the "
                     "program exit normally, so that the last buffers are saved."},
    .origin = Origin::kTrace,
    .charged_to = ChargedTo::kNobody,
    .seen = "The profiler reports that it lost records during the gaps.",
    .headline = "Most of it may not be real: work is missing from the trace.",
};

}  // namespace gapscope
