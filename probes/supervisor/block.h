#pragma once

#include "probes/outside/descriptor.h"
#include "probes/supervisor/settings.h"

namespace gapscope::supervisor {

// Records our parent while it runs a block of its own code. `link` is a socket, on which:
//   we send the channel's path and a line break;
//   it opens the block, as probes/inside/block.cpp does, and sends a byte;
//   we send a byte when we are recording;
//   it shuts the socket down when the block ends.
void record_block(const Settings& settings, outside::Descriptor file, int link);

}  // namespace gapscope::supervisor
