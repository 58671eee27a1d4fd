#include "analyzers/causes/cause.h"

namespace gapscope {

constexpr CauseDefinition definitions::kDeadlock{
    .topic = {.id = "deadlock",
              .title = "Deadlock",
              .meaning = "Threads or processes wait for each other in a cycle, so none can continue.",
              .recognised = "Each thread waits for the next to release a lock, exit, or read a full pipe.",
              .look_alikes = "A lock with no known holder is lock_wait.",
              .fix = "Take the locks in the same order everywhere, or release the first before taking the second."},
    .origin = Origin::kHost,
};

}  // namespace gapscope
