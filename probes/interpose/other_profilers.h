#pragma once

namespace gapscope::interpose {

bool is_cupti_or_ours(const void* code);

// For a function of CUPTI's that the program has looked up: one that has us step aside first if need be, or else
// `found`.
void* yielding_cupti(const char* name, void* found);

}  // namespace gapscope::interpose
