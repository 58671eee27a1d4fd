#include "analyzers/causes/cause.h"

namespace gapscope {

constexpr CauseDefinition definitions::kDeadlock{
    .topic = {.id = "deadlock",
              .title = "Deadlock",
              .meaning = "Threads or processes wait for each other in a circle, so none of them can ever go on.",
              .recognised = "Each thread waits for a lock that the next one holds, for the next one to end, or for it "
                            "to read a full pipe. The last waits for one of those before it.",
              .look_alikes = "A lock whose holder is stuck in something else has that as its cause. A lock that nobody "
                             "is seen to hold is lock_wait.",
              .fix = "Take the locks in the same order everywhere, or release the first before taking the second."},
    .origin = Origin::kHost,
};

}  // namespace gapscope
