#include "analyzers/causes/cause.h"

namespace gapscope {

constexpr CauseDefinition definitions::kGraphCapture{
    .topic = {.id = "graph_capture",
              .title = "Capturing a CUDA graph",
              .meaning = "A thread was capturing or instantiating a CUDA graph. Launches during a capture are only "
                         "noted down, so the GPU gets no work until the graph is launched.",
              .recognised = "The gap lies between the calls that begin and end a stream capture, or in a call that "
                            "instantiates a graph.",
              .look_alikes = "The launches of a capture look like a loop that launches too slowly (launch_bound). "
                             "Compiling that happens during a capture is jit_compile.",
              .fix = "Capture each graph once, before the part that you time, and replay it. If every new shape is "
                     "captured, pad the inputs to a few shapes. A capture at start-up needs no fix."},
    .origin = Origin::kDriver,
    .charged_to = ChargedTo::kProcess,
    .renamed_by = {Renamer::kTask},
    .seen = "During the gaps {culprit} is capturing or instantiating a graph, from {call} on.",
};

}  // namespace gapscope
