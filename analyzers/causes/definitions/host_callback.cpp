#include "analyzers/causes/cause.h"

namespace gapscope {

constexpr CauseDefinition definitions::kHostCallback{
    .topic = {.id = "host_callback",
              .title = "Host callback in the stream",
              .meaning = "Queued work waited for a host function ahead of it in the stream.",
              .recognised = "The work was queued in time, after a cudaLaunchHostFunc or cudaStreamAddCallback.",
              .look_alikes = "Only nsys 2026 and later record the callback itself. If the trace lacks both it and the "
                             "call, the delay may appear as stream_wait or gpu_contention.",
              .fix = "Let the callback only signal a worker thread, or put it in a stream of its own behind an event."},
    .origin = Origin::kDevice,
    .charged_to = ChargedTo::kNobody,
    .renamed_by = {Renamer::kTask},
    .seen = "During the gaps, the trace shows a host function running in the stream.",
};

}  // namespace gapscope
