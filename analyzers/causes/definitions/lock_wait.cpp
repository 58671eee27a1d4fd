#include "analyzers/causes/cause.h"

namespace gapscope {

constexpr CauseDefinition definitions::kLockWait{
    .topic =
        {.id = "lock_wait",
         .title = "Waiting for a lock",
         .meaning = "The launching thread waited for a lock, a condition variable or another thread, and the trace "
                    "does not show who released it.",
         .recognised = "No other thread finishes anything as the wait ends, or CPU samples show a spin lock.",
         .look_alikes = "If the holder is known, its activity is reported instead. nsys does not record unlocks, so a "
                        "holder that keeps computing cannot be identified.",
         .fix =
             "Find which thread holds the lock at that place in the code, and shorten what it does while holding it."},
    .origin = Origin::kHost,
    .charged_to = ChargedTo::kThread,
    .renamed_by = {Renamer::kAwaitedWork, Renamer::kTask, Renamer::kLog, Renamer::kPattern},
};

}  // namespace gapscope
