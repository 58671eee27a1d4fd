#include "analyzers/causes/cause.h"

namespace gapscope {

constexpr CauseDefinition definitions::kCollectiveWait{
    .topic = {.id = "collective_wait",
              .title = "A rank has not reached the collective",
              .meaning = "Ranks wait in a collective that another rank has not entered. nvidia-smi shows their GPUs as "
                         "busy, but gapscope counts the time as idle.",
              .recognised = "A collective never ends, while another rank is stuck somewhere else.",
              .look_alikes = "A rank that arrives late is a straggler. If all ranks have entered, suspect mismatched "
                             "collectives or the network.",
              .fix = "Make every rank call the same collectives in the same order. Look for a branch, a loop count or "
                     "an early exit that depends on the rank or on its data."},
    .origin = Origin::kHost,
};

}  // namespace gapscope
