#include "analyzers/causes/cause.h"

namespace gapscope {

constexpr CauseDefinition definitions::kStreamWait{
    .topic = {.id = "stream_wait",
              .title = "Waiting for an event or another GPU",
              .meaning =
                  "Queued work, or the thread that would launch it, waited for an event or for work on another GPU.",
              .recognised =
                  "A stream wait precedes the late work, or a synchronising call returns as another GPU's work ends.",
              .look_alikes = "A program that uses stream waits everywhere may be held by another process "
                             "(gpu_contention); the other GPU's work ending just then settles it.",
              .fix = "Balance the work between the GPUs, record the event earlier, or queue independent work in "
                     "another stream."},
    .origin = Origin::kDevice,
    .charged_to = ChargedTo::kNobody,
    .renamed_by = {Renamer::kAwaitedWork, Renamer::kTask},
};

}  // namespace gapscope
