#include "analyzers/causes/cause.h"

namespace gapscope {

constexpr CauseDefinition definitions::kJitCompile{
    .topic = {.id = "jit_compile",
              .title = "Compiling at run time",
              .meaning =
                  "A thread was compiling GPU code, with NVRTC, the driver's PTX compiler, Triton, XLA or the like.",
              .recognised = "CPU samples in a compiler's library, a compile or link call, a compiler's range or "
                            "process, or the use of torch.compile's cache.",
              .look_alikes = "Without samples it shows as host_compute followed by a module load.",
              .fix = "Compile before the loop and keep the cache between runs; avoid new shapes or constants that "
                     "force recompiling; build for this GPU's architecture."},
    .origin = Origin::kDriver,
    .charged_to = ChargedTo::kProcess,
    .renamed_by = {Renamer::kTask},
    .seen = "During the gaps, the trace records that the driver compiles for {culprit}.",
};

}  // namespace gapscope
