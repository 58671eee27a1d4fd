#include "analyzers/causes/cause.h"

namespace gapscope {

constexpr CauseDefinition definitions::kInputWait{
    .topic = {.id = "input_wait",
              .title = "Waiting for input",
              .meaning = "The GPU had nothing to do, because no data had arrived from a pipe, socket, device or data "
                         "loader. Faster launches or kernels would not help.",
              .recognised = "The thread blocks in a receive, poll or read, or until another process wakes it.",
              .look_alikes = "A read from a slow disk (file_io) blocks too. File paths tell them apart.",
              .fix = "If the source can deliver faster, prefetch: more loader workers, a deeper queue, cheaper "
                     "decoding. If data arrives at its own pace, nothing is wrong."},
    .origin = Origin::kHost,
    .charged_to = ChargedTo::kProcess,
    .renamed_by = {Renamer::kAwaitedWork, Renamer::kTask, Renamer::kPattern},
};

}  // namespace gapscope
