#include "analyzers/causes/cause.h"

namespace gapscope {

constexpr CauseDefinition definitions::kTinyCopies{
    .topic = {.id = "tiny_copies",
              .title = "Many tiny synchronous copies",
              .meaning = "The program makes many small blocking copies. Each costs a round trip to the GPU.",
              .recognised = "The gaps border on blocking copies of 64 kB or less.",
              .look_alikes =
                  "Reading back one result per step is sync_roundtrip. Small asynchronous copies are launch_bound.",
              .fix =
                  "Pack the values into one copy, or pass them as kernel arguments. Failing that, use cudaMemcpyAsync "
                  "and synchronise once."},
    .origin = Origin::kDriver,
    .charged_to = ChargedTo::kProcess,
    .renamed_by = {Renamer::kTask},
    .seen = "The gaps fall between blocking {call} calls that each copy 64 kB or less.",
    .comes_in_swarms = true,
};

}  // namespace gapscope
