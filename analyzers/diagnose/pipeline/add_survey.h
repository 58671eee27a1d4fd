#pragma once

#include "collectors/model/trace.h"
#include "probes/machine/survey.h"

namespace gapscope {

// Gives the trace the probe's facts. Its own stand, and if they show another machine it gets a warning.
void add_survey(Trace& trace, const machine::Survey& survey);

}  // namespace gapscope
