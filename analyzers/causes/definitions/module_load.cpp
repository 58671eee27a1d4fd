#include "analyzers/causes/cause.h"

namespace gapscope {

constexpr CauseDefinition definitions::kModuleLoad{
    .topic = {.id = "module_load",
              .title = "Loading code",
              .meaning =
                  "CUDA or the dynamic linker was loading code. By default CUDA loads each kernel at its first launch.",
              .recognised = "The trace shows a module or library load, or a slow first launch.",
              .look_alikes = "A launch that is slow every time is driver_call.",
              .fix = "Run each kernel once before the timed part, or set CUDA_MODULE_LOADING=EAGER."},
    .origin = Origin::kDriver,
    .charged_to = ChargedTo::kProcess,
    .renamed_by = {Renamer::kAwaitedWork, Renamer::kTask, Renamer::kLostRecords},
    .seen = "During the gaps, the trace shows the driver loading code for {culprit}.",
};

}  // namespace gapscope
