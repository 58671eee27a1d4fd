#pragma once

#include "probes/channel/channel.h"

namespace gapscope::inside {

// That of the block which is open, or null.
rec::Channel* block_channel();

// That of the `gapscope record` or `watch` which started this process, or null.
rec::Channel* inherited_channel();

}  // namespace gapscope::inside
