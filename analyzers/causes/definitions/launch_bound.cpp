#include "analyzers/causes/cause.h"

namespace gapscope {

constexpr CauseDefinition definitions::kLaunchBound{
    .topic = {.id = "launch_bound",
              .title = "Launches slower than the GPU",
              .meaning = "The GPU finishes each piece of work before the host has launched the next.",
              .recognised = "The launch comes late, although nothing slow precedes it.",
              .look_alikes = "Profiling adds a few microseconds to each launch, which exaggerates this cause.",
              .fix = "Launch less often: capture the sequence in a CUDA graph, fuse kernels, or give each kernel a "
                     "larger batch."},
    .origin = Origin::kDriver,
    .charged_to = ChargedTo::kNobody,
    .renamed_by = {Renamer::kTask},
    .seen =
        "The gaps are short, and the {call} calls that end them come too late to keep the GPU busy. The host does "
        "nothing slow in between.",
    .normal_share = 0.02,
    .comes_in_swarms = true,
};

}  // namespace gapscope
