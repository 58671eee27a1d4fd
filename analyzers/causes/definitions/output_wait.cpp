#include "analyzers/causes/cause.h"

namespace gapscope {

constexpr CauseDefinition definitions::kOutputWait{
    .topic = {.id = "output_wait",
              .title = "Waiting to write",
              .meaning = "A pipe, socket or terminal would take no more, because whatever reads from it had fallen "
                         "behind. A log that is piped to a slow program does this.",
              .recognised = "The thread blocks in a write or a send on a pipe, socket or terminal. If the reader is "
                            "part of the job, it is the culprit.",
              .look_alikes = "A slow write to a file is file_io. So is one whose target the trace does not show.",
              .fix = "Write less, or make the reader faster. Otherwise hand the output to a background thread, which "
                     "may drop or gather it while the reader is behind."},
    .origin = Origin::kHost,
    .charged_to = ChargedTo::kProcess,
    .renamed_by = {Renamer::kAwaitedWork, Renamer::kTask},
};

}  // namespace gapscope
