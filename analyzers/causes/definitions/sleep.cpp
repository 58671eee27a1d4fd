#include "analyzers/causes/cause.h"

namespace gapscope {

constexpr CauseDefinition definitions::kSleep{
    .topic = {.id = "sleep",
              .title = "Sleep",
              .meaning = "The launching thread slept, or waited for a thread that did.",
              .recognised = "A sleep call, or a wait that timed out, covers the gap.",
              .look_alikes = "A thread that sleeps between polls is really waiting for input.",
              .fix = "Wait for the event itself, with a condition variable or a CUDA event, or queue the next work "
                     "before sleeping. A sleep that paces the program on purpose needs no fix."},
    .origin = Origin::kHost,
    .charged_to = ChargedTo::kThread,
    .renamed_by = {Renamer::kTask, Renamer::kLog, Renamer::kPattern},
    .located_title = "Sleep",
};

}  // namespace gapscope
