#include "analyzers/causes/cause.h"

namespace gapscope {

constexpr CauseDefinition definitions::kSyncRoundtrip{
    .topic = {.id = "sync_roundtrip",
              .title = "Round trips through the host",
              .meaning = "The host synchronised with the GPU, so the queue was empty until the host launched again.",
              .recognised = "A sync returns during the gap, and nothing slow follows it.",
              .look_alikes = "If 0.5 ms or more of other work follows, that work is reported instead.",
              .fix = "Queue the next step before waiting for this one: use two buffers and wait on an event, and read "
                     "results less often."},
    .origin = Origin::kDriver,
    .charged_to = ChargedTo::kNobody,
    .renamed_by = {Renamer::kTask},
    .seen = "The gaps occur while the host waits in {call}, or just afterwards, before it has queued more work.",
    .normal_share = 0.02,
    .comes_in_swarms = true,
};

}  // namespace gapscope
