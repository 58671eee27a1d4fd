#include "analyzers/causes/cause.h"

namespace gapscope {

constexpr CauseDefinition definitions::kGpuContention{
    .topic = {.id = "gpu_contention",
              .title = "Another process on the GPU",
              .meaning = "The GPU was running another process's time slice, so it was idle only for this program.",
              .recognised = "Queued work repeatedly starts 0.5 ms or more late, with no callback or event ahead of it. "
                            "nsys --gpuctxsw=true records the time slices.",
              .look_alikes = "A single late start is reported as unknown. A time slice in the middle of a kernel only "
                             "makes that kernel look slow.",
              .fix = "Check nvidia-smi for other processes, a display server included, and move them to another GPU; "
                     "or share through MPS or MIG."},
    .origin = Origin::kDevice,
    .charged_to = ChargedTo::kNobody,
    .renamed_by = {Renamer::kTask},
    .seen = "During the gaps, the GPU's context switches show another process running on it.",
};

}  // namespace gapscope
