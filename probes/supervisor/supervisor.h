// Runs a program under the probes. Three processes take part: this one only waits and relays signals, so that it
// behaves as the program would; the program is its child; and the writer, in a session of its own, can die without
// harm to the program, and finishes the recording if the other two are killed.
#pragma once

#include "probes/outside/descriptor.h"
#include "probes/supervisor/settings.h"

namespace gapscope::supervisor {

// Returns the program's wait status. Whatever keeps it from being recorded, such as an `output` that is not open,
// the program still runs. Throws std::system_error if it cannot be started.
int run_recorded(const Settings& settings, outside::Descriptor output);

}  // namespace gapscope::supervisor
