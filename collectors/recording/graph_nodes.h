#pragma once

#include "collectors/model/trace.h"

namespace gapscope::recording {

// Makes one piece of work of each graph launch that was recorded node by node, so that reports do not depend on the
// version of CUPTI. For a trace that is still being built: `GpuWork::launch` holds the correlation id.
void join_graph_nodes(Trace& trace);

}  // namespace gapscope::recording
