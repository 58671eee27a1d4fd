#include "analyzers/causes/cause.h"

namespace gapscope {

constexpr CauseDefinition definitions::kMissingRecords{
    .topic = {.id = "missing_records",
              .title = "Missing records",
              .meaning = "The GPU was probably working, but the profiler lost the records.",
              .recognised = "Kernels were launched that have no GPU record, or the trace states the loss.",
              .look_alikes =
                  "Launches that fail leave no record either. Launches during graph capture are not expected to.",
              .fix = "Check that the launches succeed, and record again with a profiler as new as the driver. Let the "
                     "program exit normally, so that the last buffers are saved."},
    .origin = Origin::kTrace,
    .charged_to = ChargedTo::kNobody,
    .seen = "During the gaps, the trace records that records were lost.",
    .headline = "Most of it may not be real: work is missing from the trace.",
};

}  // namespace gapscope
