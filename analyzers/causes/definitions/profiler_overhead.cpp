#include "analyzers/causes/cause.h"

namespace gapscope {

constexpr CauseDefinition definitions::kProfilerOverhead{
    .topic = {.id = "profiler_overhead",
              .title = "Profiler overhead",
              .meaning =
                  "The profiler caused the gap by flushing or allocating its buffers. A normal run does not have it.",
              .recognised = "The profiler's own work delays the launching thread, or a thread that it waits for.",
              .look_alikes = "Overhead on a thread that nobody waits for is harmless.",
              .fix = "The program needs no change. Record fewer kinds of event, or a shorter range."},
    .origin = Origin::kTrace,
    .charged_to = ChargedTo::kNobody,
    .seen = "During the gaps, the trace shows the profiler's own work running on {culprit}.",
};

}  // namespace gapscope
