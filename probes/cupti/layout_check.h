#pragma once

#include "probes/cupti/library.h"

namespace gapscope::cupti {

// NVIDIA adds fields only behind those that we read. For a CUPTI that is newer than we know, this checks that it still
// did: whether what stands in those fields makes sense. `now` is on CUPTI's clock.
bool has_known_layout(const CUpti_Activity& activity, uint64_t now);

}  // namespace gapscope::cupti
