#pragma once

#include "collectors/model/trace.h"

namespace gapscope::recording {

// A system call in which a thread was seen asleep, from the first look to the last.
struct SeenCall : OsCall {
  bool unended = false;
  uint64_t object = 0;
};

// Adds those that no wrapper recorded to the thread's libc calls. The thread must be of a finished trace that ends at
// `end`.
void add_unwrapped_calls(Thread& thread, std::vector<SeenCall> seen, Ns end);

// Moves the stacks of the samples that were taken in a sleep to the call, and names a futex by the function around it.
void give_calls_their_stacks(Trace& trace);

}  // namespace gapscope::recording
