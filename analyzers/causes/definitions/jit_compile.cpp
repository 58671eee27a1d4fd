#include "analyzers/causes/cause.h"

namespace gapscope {

constexpr CauseDefinition definitions::kJitCompile{
    .topic = {.id = "jit_compile",
              .title = "Compiling at run time",
              .meaning =
                  "A thread was compiling GPU code, with NVRTC, the driver's PTX compiler, Triton, XLA or the like.",
              .recognised = "CPU samples, calls, ranges or child processes show a compiler running, or torch.compile's "
                            "cache is in use.",
              .look_alikes = "Without CPU samples it appears as host_compute followed by a module load.",
              .fix = "Compile before the loop and keep the cache between runs; avoid new shapes or constants that "
                     "force recompiling; build for this GPU's architecture."},
    .origin = Origin::kDriver,
    .charged_to = ChargedTo::kProcess,
    .renamed_by = {Renamer::kTask},
    .seen = "During the gaps, the trace shows the driver compiling for {culprit}.",
};

}  // namespace gapscope
