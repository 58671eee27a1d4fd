#include "analyzers/causes/cause.h"

namespace gapscope {

constexpr CauseDefinition definitions::kUnknown{
    .topic = {.id = "unknown",
              .title = "Unknown cause",
              .meaning = "The trace does not show the cause. The report gives the best lead.",
              .recognised = "No other cause has enough evidence.",
              .look_alikes =
                  "Without libc calls or context switches in the trace, any host-side cause looks like this.",
              .fix = "Record again with the command at the end of the report."},
    .origin = Origin::kTrace,
    .charged_to = ChargedTo::kProcess,
    .renamed_by = {Renamer::kAwaitedWork, Renamer::kTask, Renamer::kLog, Renamer::kLostRecords, Renamer::kPattern},
};

}  // namespace gapscope
