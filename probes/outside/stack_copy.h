#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "probes/outside/system_calls.h"

namespace gapscope::outside {

// What it takes to unwind a thread's native stack after the thread has moved on.
struct StackCopy {
  std::map<int, uint64_t> registers;  // by DWARF's numbers
  uint64_t program_counter = 0;
  uint64_t stack_pointer = 0;
  std::string bytes;  // from the stack pointer up
  size_t state = 0;   // a hash of all registers and the innermost frames, if the thread was stopped
};

// The thread sleeps on. Of its registers only two are known, which is enough unless frames are found by a frame
// pointer.
StackCopy copy_sleeping(uint32_t pid, const SystemCall& call);

// Stops the thread for about a tenth of a millisecond. If we die meanwhile, the kernel lets it go.
std::optional<StackCopy> copy_by_stopping(uint32_t pid, uint32_t tid);

}  // namespace gapscope::outside
