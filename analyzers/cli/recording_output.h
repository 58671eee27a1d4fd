#pragma once

#include "probes/outside/descriptor.h"
#include "probes/supervisor/settings.h"

namespace gapscope {

// Opens `settings.output`. A wrong path is the user's to correct, and throws FileError. A full disk is no reason not to
// run the program: the user is told, and the descriptor is not open.
outside::Descriptor create_recording(const supervisor::Settings& settings);

}  // namespace gapscope
