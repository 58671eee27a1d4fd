#include "analyzers/causes/cause.h"

namespace gapscope {

constexpr CauseDefinition definitions::kUnknown{
    .topic =
        {.id = "unknown",
         .title = "Unknown cause",
         .meaning =
             "The trace does not say. The report gives the best lead, and the command that records what is missing.",
         .recognised = "No rule has the evidence that it needs.",
         .look_alikes = "Any cause on the host looks like this in a trace without libc calls or scheduler events.",
         .fix = "Record again with the command at the end of the report."},
    .origin = Origin::kTrace,
    .charged_to = ChargedTo::kProcess,
    .renamed_by = {Renamer::kAwaitedWork, Renamer::kTask, Renamer::kLog, Renamer::kLostRecords, Renamer::kPattern},
};

}  // namespace gapscope
