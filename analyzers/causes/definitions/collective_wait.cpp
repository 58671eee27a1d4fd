#include "analyzers/causes/cause.h"

namespace gapscope {

constexpr CauseDefinition definitions::kCollectiveWait{
    .topic = {.id = "collective_wait",
              .title = "A rank has not reached the collective",
              .meaning = "Ranks wait in a collective that another rank has not entered. Their GPUs spin meanwhile, so "
                         "nvidia-smi shows them as busy. gapscope counts that time as idle.",
              .recognised = "A collective's kernel never ends, or a rank never leaves one wait for its GPU, while "
                            "another rank is stuck somewhere else.",
              .look_alikes = "A rank that is late and does arrive is a straggler. If all ranks have entered, they may "
                             "have called different collectives, or the network has failed.",
              .fix = "Make every rank call the same collectives in the same order. Look for a branch, a loop count or "
                     "an early exit that depends on the rank or on its data."},
    .origin = Origin::kHost,
};

}  // namespace gapscope
