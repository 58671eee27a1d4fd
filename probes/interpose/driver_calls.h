#pragma once

namespace gapscope::interpose {

// For a function of the driver's that the program has looked up: one that also counts the call if that is wanted, or
// else `found`.
void* counting_driver_call(const char* name, void* found);

}  // namespace gapscope::interpose
