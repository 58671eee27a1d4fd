#include "analyzers/causes/cause.h"

namespace gapscope {

constexpr CauseDefinition definitions::kLockWait{
    .topic = {.id = "lock_wait",
              .title = "Waiting for a lock",
              .meaning = "The launching thread waited for a lock, a condition or another thread, and the trace does "
                         "not show whom. Where it does, the holder's activity is reported instead.",
              .recognised =
                  "A wait with no thread whose activity ends as the waiter resumes, or CPU samples in a spin lock.",
              .look_alikes = "nsys records no unlocks, so a holder that computes and then goes on computing leaves no "
                             "mark. A timed wait that nobody ends is a sleep.",
              .fix = "Find who holds the lock at that place in the code, and shorten what it does meanwhile."},
    .origin = Origin::kHost,
    .charged_to = ChargedTo::kThread,
    .renamed_by = {Renamer::kAwaitedWork, Renamer::kTask, Renamer::kLog, Renamer::kPattern},
};

}  // namespace gapscope
