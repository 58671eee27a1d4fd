#include "analyzers/causes/cause.h"

namespace gapscope {

constexpr CauseDefinition definitions::kOutputWait{
    .topic = {.id = "output_wait",
              .title = "Waiting to write",
              .meaning = "A pipe, socket or terminal was full, because its reader had fallen behind.",
              .recognised = "The thread blocks while writing to one of them.",
              .look_alikes = "A slow write to a file, or to an unknown target, is file_io.",
              .fix = "Write less, or make the reader faster. Otherwise hand the output to a background thread, which "
                     "can drop or buffer it while the reader is behind."},
    .origin = Origin::kHost,
    .charged_to = ChargedTo::kProcess,
    .renamed_by = {Renamer::kAwaitedWork, Renamer::kTask},
};

}  // namespace gapscope
