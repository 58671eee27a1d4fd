// Where records are written. A thread of the program may have next to no stack left, and there may be thousands of
// them, so they borrow a stack and a pen of ours for the moment that it takes.
#pragma once

#include <csignal>

#include "probes/channel/pen.h"

namespace gapscope::interpose {

struct Desk {
  rec::Pen pen;
  sigset_t all_signals{};
  sigset_t own_signals{};
  void (*job)(Desk&, const void*) = nullptr;
  const void* subject = nullptr;
  alignas(64) char stack[32 << 10];
};

// Signals wait meanwhile, since their handlers may expect the thread's own stack. With no desk free, the record is
// counted as lost.
void at_a_desk(void (*job)(Desk&, const void* subject), const void* subject);

template <typename Job>
void at_a_desk(const Job& job) {
  at_a_desk([](Desk& desk, const void* erased) { (*static_cast<const Job*>(erased))(desk); }, &job);
}

// In a forked child, whose pens are its parent's.
void clear_desks();

}  // namespace gapscope::interpose
