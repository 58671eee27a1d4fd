#pragma once

#include "probes/interpose/wrap.h"

namespace gapscope::interpose {

// A seccomp filter may kill the program for any system call of ours. To be called before each call that could set one.
void stand_down_for_sandbox(Word system_call, Word a, Word b, Word c);

}  // namespace gapscope::interpose
