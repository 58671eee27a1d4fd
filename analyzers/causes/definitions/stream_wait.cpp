#include "analyzers/causes/cause.h"

namespace gapscope {

constexpr CauseDefinition definitions::kStreamWait{
    .topic = {.id = "stream_wait",
              .title = "Waiting for an event or another GPU",
              .meaning = "Queued work, or the launching thread, waited for an event or for another GPU.",
              .recognised = "A stream wait precedes the late work, or a sync returns as another GPU finishes.",
              .look_alikes = "If stream waits are everywhere, the delay may really be gpu_contention.",
              .fix = "Balance the work between the GPUs, record the event earlier, or queue independent work in "
                     "another stream."},
    .origin = Origin::kDevice,
    .charged_to = ChargedTo::kNobody,
    .renamed_by = {Renamer::kAwaitedWork, Renamer::kTask},
};

}  // namespace gapscope
