// What the writer process does until the program ends.
#pragma once

#include "probes/outside/descriptor.h"
#include "probes/supervisor/supervised.h"

namespace gapscope::supervisor {

void record_program(Supervised& job, outside::Descriptor file);
void watch_program(Supervised& job);

}  // namespace gapscope::supervisor
