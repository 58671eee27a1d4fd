#include "analyzers/causes/cause.h"

namespace gapscope {

constexpr CauseDefinition definitions::kLaunchBound{
    .topic = {.id = "launch_bound",
              .title = "Launches slower than the GPU",
              .meaning = "The GPU finishes each piece of work before the host has launched the next.",
              .recognised = "The launch comes late, with only short calls and microseconds of computing before it.",
              .look_alikes =
                  "Profiling adds a few microseconds to each launch, so this is somewhat smaller without it.",
              .fix = "Launch less often: capture the sequence in a CUDA graph, fuse kernels, or give each kernel a "
                     "larger batch."},
    .origin = Origin::kDriver,
    .charged_to = ChargedTo::kNobody,
    .renamed_by = {Renamer::kTask},
    .seen = "Each gap ends with a {call} that came after the GPU had finished, with nothing slow before it.",
    .normal_share = 0.02,
    .comes_in_swarms = true,
};

}  // namespace gapscope
