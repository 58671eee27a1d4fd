#include "analyzers/causes/cause.h"

namespace gapscope {

constexpr CauseDefinition definitions::kDriverCall{
    .topic =
        {.id = "driver_call",
         .title = "A slow driver call",
         .meaning = "A CUDA call other than an allocation or a module load was slow, on the launching thread or on one "
                    "that held the driver's lock.",
         .recognised = "The call covers the gap, and no other explanation fits.",
         .look_alikes = "Monitoring tools that poll the driver can hold its lock without appearing in the trace.",
         .fix =
             "Take the call out of the loop: create streams, events and graphs once, and read device properties once."},
    .origin = Origin::kDriver,
    .charged_to = ChargedTo::kThread,
    .renamed_by = {Renamer::kAwaitedWork, Renamer::kTask},
    .located_title = "A slow driver call",
};

}  // namespace gapscope
