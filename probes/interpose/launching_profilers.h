#pragma once

#include "probes/channel/channel.h"

namespace gapscope::interpose {

// If this process is a profiler that starts programs, takes our libraries out of the environment that it hands on.
// It says so in the channel, if there is one.
void spare_profiled_programs(rec::Channel* attached);

}  // namespace gapscope::interpose
