#include "analyzers/causes/cause.h"

namespace gapscope {

constexpr CauseDefinition definitions::kSyncRoundtrip{
    .topic =
        {.id = "sync_roundtrip",
         .title = "Round trips through the host",
         .meaning =
             "The host waited for the GPU to finish, so the queue was empty while the host woke up and launched again.",
         .recognised = "A synchronising call returns within the gap, and nothing slow happens before the next launch.",
         .look_alikes = "Half a millisecond or more of other work after the wait is reported as that work.",
         .fix = "Queue the next step before waiting for this one: use two buffers and wait on an event, and read "
                "results less often."},
    .origin = Origin::kDriver,
    .charged_to = ChargedTo::kNobody,
    .renamed_by = {Renamer::kTask},
    .seen = "The gaps come while the host waits in {call}, or just after it, before the queue has filled again.",
    .normal_share = 0.02,
    .comes_in_swarms = true,
};

}  // namespace gapscope
