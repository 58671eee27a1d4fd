// Which records we ask CUPTI for.
#pragma once

#include "probes/cupti/library.h"

namespace gapscope::cupti {

// As CUDA starts: later, work would not be tied to its launches. Throws Unavailable.
void enable_records(const Library& library);

// Only for another client's sake: a graph that some thread launches meanwhile can crash CUPTI.
void disable_records(const Library& library);

}  // namespace gapscope::cupti
