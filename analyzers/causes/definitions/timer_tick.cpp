#include "analyzers/causes/cause.h"

namespace gapscope {

constexpr CauseDefinition definitions::kTimerTick{
    .topic = {.id = "timer_tick",
              .title = "Wait rounded to the scheduler tick",
              .meaning = "A short timeout was rounded up to the kernel's tick (jiffy), which is 1 to 10 ms. Socket "
                         "timeouts are rounded like this; sleeps, poll and condition waits are not.",
              .recognised = "Short waits that nobody woke end whole ticks apart, whenever they began. The tick is "
                            "inferred from those ends.",
              .look_alikes = "Preemption also falls on the tick's grid, but is no wait. A source with a steady rate "
                             "gives ends that are always the same distance apart.",
              .fix = "Use a fine timer: ppoll, timerfd or clock_nanosleep in place of SO_RCVTIMEO and other tick-based "
                     "timeouts."},
    .origin = Origin::kHost,
    .charged_to = ChargedTo::kThread,
    .renamed_by = {Renamer::kAwaitedWork, Renamer::kTask},
};

}  // namespace gapscope
