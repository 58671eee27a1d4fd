#pragma once

#include "collectors/model/trace.h"
#include "probes/machine/probe.h"

namespace gapscope {

// Gives the trace the probe's facts. Its own stand, and if they show another machine it gets a warning.
void add_probe(Trace& trace, const machine::Probe& probe);

}  // namespace gapscope
