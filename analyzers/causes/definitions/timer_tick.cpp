#include "analyzers/causes/cause.h"

namespace gapscope {

constexpr CauseDefinition definitions::kTimerTick{
    .topic = {.id = "timer_tick",
              .title = "Wait rounded to the scheduler tick",
              .meaning = "A short timeout, typically a socket's, was rounded up to the scheduler tick (jiffy) of 1 to "
                         "10 ms. Sleeps, poll and condition waits are not rounded like this.",
              .recognised = "Short waits time out a whole number of ticks apart.",
              .look_alikes = "Input that arrives at a steady rate also ends waits at regular intervals.",
              .fix = "Use a high-resolution timer (ppoll, timerfd or clock_nanosleep) instead of SO_RCVTIMEO and other "
                     "tick-based timeouts."},
    .origin = Origin::kHost,
    .charged_to = ChargedTo::kThread,
    .renamed_by = {Renamer::kAwaitedWork, Renamer::kTask},
};

}  // namespace gapscope
