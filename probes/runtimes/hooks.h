// Hooks into the collectors of CPython and the JVM. They are set from inside the process, so they need no option,
// variable or file that the program could see, and work whatever flags it was started with.
#pragma once

#include "probes/channel/channel.h"

namespace gapscope::runtimes {

void report_to(rec::Channel& channel);
void stop_reporting();

// To be called after each successful open. `caller` is the code that asked for it.
void file_opened(const char* path, const void* caller);

// Whether a condition variable is part of CPython's global interpreter lock.
bool is_gil(const void* condition);

}  // namespace gapscope::runtimes
