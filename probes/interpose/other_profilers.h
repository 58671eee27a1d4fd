#pragma once

namespace gapscope::interpose {

// For a function of CUPTI's that `caller` has looked up: one that has us step aside first if need be, or else `found`.
void* yielding_cupti(const char* name, void* found, const void* caller);

}  // namespace gapscope::interpose
