#pragma once

#include <functional>

#include "probes/cupti/attachment.h"

namespace gapscope::cupti {

// Says that this process's GPU work is recorded from now on, and returns that time.
int64_t announce_gpu_probe(rec::Channel& channel);

// Carries CUPTI's records from `keep_from` on into the channel. `pause` waits for a moment, and says whether to go on.
// Returns whether the program used CUDA graphs meanwhile. Throws Unavailable.
bool relay_records(Attachment& attachment, rec::Channel& channel, int64_t keep_from,
                   const std::function<bool()>& pause);

}  // namespace gapscope::cupti
