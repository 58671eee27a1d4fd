#include "analyzers/causes/cause.h"

namespace gapscope {

constexpr CauseDefinition definitions::kProfilerOverhead{
    .topic =
        {.id = "profiler_overhead",
         .title = "Profiler overhead",
         .meaning =
             "The profiler made the gap, while flushing or allocating its buffers. It is not there in a normal run.",
         .recognised = "One of the profiler's own overhead records covers the launching thread or the thread that it "
                       "waited for, or a thread of the profiler takes its CPU.",
         .look_alikes = "Overhead on a thread that nobody waits for is harmless.",
         .fix = "Nothing in the program. Record fewer kinds of event, or a shorter range."},
    .origin = Origin::kTrace,
    .charged_to = ChargedTo::kNobody,
    .seen = "During the gaps, the trace records the profiler's own work on {culprit}.",
};

}  // namespace gapscope
