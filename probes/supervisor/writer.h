#pragma once

#include "probes/channel/channel.h"
#include "probes/outside/descriptor.h"
#include "probes/supervisor/settings.h"

namespace gapscope::supervisor {

// The work of the process that writes the recording. It sends one byte on `link` when the program may start, and
// finishes when the other end closes, when --duration is over, or when the file takes no more.
void write_recording(const Settings& settings, rec::Channel& channel, pid_t program, outside::Descriptor file,
                     int link);

// Records `settings.running` and their children from outside, for `settings.duration`. Returns whether any still runs.
bool write_inspection(const Settings& settings, outside::Descriptor file);

}  // namespace gapscope::supervisor
