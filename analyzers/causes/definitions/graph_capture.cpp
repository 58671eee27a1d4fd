#include "analyzers/causes/cause.h"

namespace gapscope {

constexpr CauseDefinition definitions::kGraphCapture{
    .topic = {.id = "graph_capture",
              .title = "Capturing a CUDA graph",
              .meaning = "A thread was capturing or instantiating a CUDA graph. Captured launches do not run, so the "
                         "GPU gets no work.",
              .recognised = "The gap falls within a stream capture or a graph instantiation.",
              .look_alikes = "Compilation during a capture is jit_compile.",
              .fix = "Capture each graph once, before the part that you time, and replay it. If every new shape is "
                     "captured, pad the inputs to a few shapes. A capture at start-up needs no fix."},
    .origin = Origin::kDriver,
    .charged_to = ChargedTo::kProcess,
    .renamed_by = {Renamer::kTask},
    .seen = "During the gaps {culprit} is capturing or instantiating a CUDA graph, starting with {call}.",
};

}  // namespace gapscope
