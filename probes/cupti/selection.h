// Which records we ask CUPTI for.
#pragma once

#include "probes/cupti/library.h"

namespace gapscope::cupti {

// Throws Unavailable.
void enable_records(const Library& library);

void disable_records(const Library& library);

}  // namespace gapscope::cupti
