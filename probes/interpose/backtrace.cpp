#include "probes/interpose/backtrace.h"

#include <unwind.h>

#include <csignal>

namespace gapscope::interpose {
namespace {

// Never called. Its unwind table stands in for a missing one, and so marks the last frame.
void code_without_table() {}

_Unwind_Reason_Code add_frame(_Unwind_Context* context, void* data) {
  auto& trace = *static_cast<Backtrace*>(data);
  int exact = 0;
  const uint64_t address = _Unwind_GetIPInfo(context, &exact);
  if (address == 0) return _URC_END_OF_STACK;
  trace.addresses[trace.size++] = exact != 0 ? address : address - 1;  // the call, not what follows it
  const bool last = _Unwind_GetRegionStart(context) == reinterpret_cast<uintptr_t>(code_without_table);
  return last || trace.size == Backtrace::kDeepest ? _URC_END_OF_STACK : _URC_NO_REASON;
}

}  // namespace

// Where libgcc finds no table for a return address, it reads the code there. A coroutine's stack may end in an address
// that is made up, so that read would crash the program. The linker's --wrap puts this before our copy of libgcc.
const void* find_real_table(void* address, void* bases) __asm__("__real__Unwind_Find_FDE");
const void* find_table(void* address, void* bases) __asm__("__wrap__Unwind_Find_FDE");
const void* find_table(void* address, void* bases) {
  const void* table = find_real_table(address, bases);
  return table != nullptr ? table : find_real_table(reinterpret_cast<void*>(code_without_table), bases);
}

// A handler on a stack of its own may be dealing with a crash, and then the frames beneath it cannot be trusted.
void unwind(Backtrace& trace, const void* own_stack) {
  stack_t signal_stack{};
  sigaltstack(nullptr, &signal_stack);
  if (reinterpret_cast<uintptr_t>(own_stack) - reinterpret_cast<uintptr_t>(signal_stack.ss_sp) < signal_stack.ss_size)
    return;
  _Unwind_Backtrace(add_frame, &trace);
}

}  // namespace gapscope::interpose
