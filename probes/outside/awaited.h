#pragma once

#include "probes/format/records.h"
#include "probes/outside/peers.h"
#include "probes/outside/system_calls.h"

namespace gapscope::outside {

// Whom a sleeping thread waits for, as far as the kernel and libc's own structures say. Python's locks are left to
// PythonProcess.
std::vector<rec::Awaits> awaited_by(const rec::Event& thread, const SystemCall& call, const ProcessTree& job,
                                    Peers& peers);

}  // namespace gapscope::outside
