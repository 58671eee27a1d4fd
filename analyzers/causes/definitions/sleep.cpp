#include "analyzers/causes/cause.h"

namespace gapscope {

constexpr CauseDefinition definitions::kSleep{
    .topic = {.id = "sleep",
              .title = "Sleep",
              .meaning = "A thread slept, and the launching thread either was that thread or waited for it.",
              .recognised = "A sleep call, or a timed wait that nobody ended, covers the gap.",
              .look_alikes = "A thread that sleeps to pace or poll a source is really waiting for input. A sleep that "
                             "ends on the scheduler's grid is timer_tick.",
              .fix = "Wait for the event itself, with a condition variable or a CUDA event, or queue the next work "
                     "before sleeping. A sleep that paces the program on purpose needs no fix."},
    .origin = Origin::kHost,
    .charged_to = ChargedTo::kThread,
    .renamed_by = {Renamer::kTask, Renamer::kLog, Renamer::kPattern},
    .located_title = "Sleep",
};

}  // namespace gapscope
