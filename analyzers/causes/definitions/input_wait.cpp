#include "analyzers/causes/cause.h"

namespace gapscope {

constexpr CauseDefinition definitions::kInputWait{
    .topic = {.id = "input_wait",
              .title = "Waiting for input",
              .meaning = "No data had arrived from a pipe, socket, device or data loader. The GPU had nothing to do, "
                         "so faster launches or kernels would not help. If the data comes from outside at its own "
                         "pace, the idle time is real.",
              .recognised = "The thread blocks in a receive, poll or read, or in a wait that another process ends.",
              .look_alikes = "A read from a slow disk (file_io) blocks too; file paths settle it. A short receive "
                             "timeout is rounded to the scheduler's tick (timer_tick).",
              .fix = "If the source can deliver faster, prefetch: more loader workers, a deeper queue, cheaper "
                     "decoding. If data arrives at its own pace, nothing is wrong."},
    .origin = Origin::kHost,
    .charged_to = ChargedTo::kProcess,
    .renamed_by = {Renamer::kAwaitedWork, Renamer::kTask, Renamer::kPattern},
};

}  // namespace gapscope
