#include "analyzers/causes/cause.h"

namespace gapscope {

constexpr CauseDefinition definitions::kLaunchLatency{
    .topic = {.id = "launch_latency",
              .title = "Launch latency on the device",
              .meaning = "The GPU needs a few microseconds between one kernel or copy and the next. Even a full queue "
                         "loses about 1% this way.",
              .recognised = "The launch returned before the gap began, and the gap is short.",
              .look_alikes = "Long delays of queued work are host_callback, stream_wait or gpu_contention. On Windows "
                             "the driver batches launches, which lengthens these gaps.",
              .fix = "No fix is needed, unless the kernels last only microseconds. Then fuse them, use a CUDA graph, "
                     "or overlap them in several streams."},
    .origin = Origin::kDevice,
    .charged_to = ChargedTo::kNobody,
    .renamed_by = {Renamer::kTask},
    // Short steps of copy, kernel and copy have several percent of it, with nothing to fix.
    .normal_share = 0.1,
    .comes_in_swarms = true,
};

}  // namespace gapscope
