#include "analyzers/causes/cause.h"

namespace gapscope {

constexpr CauseDefinition definitions::kTinyCopies{
    .topic =
        {.id = "tiny_copies",
         .title = "Many tiny synchronous copies",
         .meaning = "The program copies a few bytes at a time with blocking calls. Each costs a whole trip to the GPU "
                    "and back, whatever its size.",
         .recognised = "The gaps lie next to blocking copies of 64 kB or less.",
         .look_alikes =
             "One small copy of a result after each step is sync_roundtrip. Asynchronous tiny copies are launch_bound.",
         .fix = "Pack the values into one copy, or pass them as kernel arguments. Failing that, use cudaMemcpyAsync "
                "and synchronise once."},
    .origin = Origin::kDriver,
    .charged_to = ChargedTo::kProcess,
    .renamed_by = {Renamer::kTask},
    .seen = "The gaps lie between {call} calls of 64 kB or less, each of which blocks.",
    .comes_in_swarms = true,
};

}  // namespace gapscope
