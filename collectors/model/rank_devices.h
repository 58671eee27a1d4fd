#pragma once

#include "collectors/model/trace.h"

namespace gapscope {

// Gives each process that runs collectives a Device of its own, with its rank. On a shared GPU, a rank that spins in a
// collective would hide the gaps of the one that it waits for.
void give_ranks_their_devices(Trace& trace);

}  // namespace gapscope
