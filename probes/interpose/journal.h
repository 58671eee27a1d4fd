// Decides which calls are worth a record, and writes them. Nothing here changes errno or can be cancelled.
#pragma once

#include "probes/channel/pen.h"
#include "probes/interpose/subject.h"

namespace gapscope::interpose {

using Nature = rec::LibcCall::Nature;
using Ending = rec::LibcCall::Ending;

extern rec::Channel* channel;  // null if this process is not observed

extern std::atomic<const std::atomic<bool>*> recording_switch;

inline bool recording() { return recording_switch.load(std::memory_order_relaxed)->load(std::memory_order_relaxed); }

// From now on no probe in this process, or in what it starts, makes a system call of its own.
void stop_observing();

extern uint32_t own_pid;
uint32_t own_tid();

// So that a thread which joins this one learns who ended its wait.
void watch_for_thread_end();

struct Call {
  const char* name;
  int64_t start;
  int64_t end;
  Nature nature = Nature::kWorks;
  uint32_t waker = 0;
  uint32_t waker_pid = 0;  // 0 for this process
  Ending ending = Ending::kUnknown;
  uint64_t object = 0;
  int64_t between = 0;
};

// Whether the call is slow, or completes a run of fast ones that add up; `call` then stands for the run.
bool worth_a_record(Call& call);

void write_call(const Call& call, Subject subject = {});

}  // namespace gapscope::interpose
