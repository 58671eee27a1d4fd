#include "probes/interpose/journal.h"

#include <pthread.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <utility>

#include "probes/channel/thread_id.h"
#include "probes/interpose/backtrace.h"
#include "probes/interpose/births.h"
#include "probes/interpose/cupti_threads.h"
#include "probes/interpose/desk.h"
#include "probes/interpose/launching_profilers.h"
#include "probes/interpose/wakers.h"
#include "probes/runtimes/hooks.h"

namespace gapscope::interpose {

rec::Channel* channel = nullptr;
uint32_t own_pid = 0;

namespace {
constinit const std::atomic<bool> kOff = false;
}

constinit std::atomic<const std::atomic<bool>*> recording_switch = &kOff;

namespace {

using rec::kMicrosecond;

constexpr int64_t kSlowCall = 50 * kMicrosecond;
constexpr int64_t kSlowWait = 20 * kMicrosecond;    // cheaper to record, since a lock has no path
constexpr int64_t kBreakInRun = 20 * kMicrosecond;  // fast calls that lie further apart do not add up
constexpr int64_t kSlowRun = 2 * kSlowCall;         // of time inside its calls
constexpr int64_t kAlwaysUnwind = 2000 * kMicrosecond;
constexpr int64_t kUnwindBudget = 400;  // shorter calls get a stack while that takes under 1/400 of the time
constexpr int64_t kUnwindSavings = 200 * kMicrosecond;  // how much of that budget a thread may save up

struct ThreadJournal {
  uint32_t tid = 0;
  bool writing = false;  // the unwinder makes calls that we wrap
  bool announced = false;
  int64_t run_start = 0;
  int64_t run_end = 0;
  int64_t run_inside = 0;
  int64_t next_unwind = 0;
};

[[gnu::tls_model("initial-exec")]] constinit thread_local ThreadJournal journal;
pthread_key_t thread_end_key;

void unwind_within_budget(const Call& call, Backtrace& trace) {
  if (call.end - call.start >= kAlwaysUnwind) return unwind(trace, &call);
  if (call.end < journal.next_unwind) return;
  const int64_t before = rec::clock_now();
  unwind(trace, &call);
  const int64_t cost = std::min(rec::clock_now() - before, kUnwindSavings / 2);
  journal.next_unwind = std::max(journal.next_unwind, before - kUnwindSavings * kUnwindBudget) + cost * kUnwindBudget;
}

void write_thread_name(Desk& desk) {
  char name[17] = {};
  prctl(PR_GET_NAME, name);
  const int64_t now = rec::clock_now();
  desk.pen.write_sparingly(*channel, rec::ThreadName{{own_pid, own_tid(), now, now}, name});
}

void end_thread(void* /*unused*/) {
  const auto self = static_cast<Word>(pthread_self());
  Wakers::wake(self);  // for pthread_join
  if (journal.announced && recording()) at_a_desk([](Desk& desk) { write_thread_name(desk); });
}

void begin_process() {
  if (recording_switch == &kOff) return;
  own_pid = static_cast<uint32_t>(getpid());
  journal = {};
  forget_births();
  clear_desks();
  if (channel->over) return;
  if (const int saved = errno; channel->reader != 0 && prctl(PR_SET_PTRACER, channel->reader) != 0) errno = saved;
  const int64_t now = rec::clock_now();
  rec::write_once(*channel, rec::Watch{rec::on_this_thread(now, now), rec::Watch::What::kLibc});
}

[[gnu::constructor]] void begin_observing() {
  rec::Channel* attached = rec::attach_channel();
  spare_profiled_programs(attached);
  if (attached == nullptr || pthread_key_create(&thread_end_key, end_thread) != 0) return;
  channel = attached;
  recording_switch = &channel->recording;
  begin_process();
  runtimes::report_to(*channel);
  pthread_atfork(nullptr, nullptr, begin_process);
}

}  // namespace

void stop_observing() {
  recording_switch = &kOff;
  runtimes::stop_reporting();
  // In place, so that it holds for a program that kept main's third argument too.
  if (char* path = std::getenv(rec::kChannelVariable)) *path = '\0';
}

uint32_t own_tid() {
  if (journal.tid == 0 && static_cast<uint32_t>(getpid()) == own_pid)
    journal.tid = static_cast<uint32_t>(rec::thread_id());
  return journal.tid;
}

void watch_for_thread_end() { pthread_setspecific(thread_end_key, &journal); }

bool worth_a_record(Call& call) {
  const int64_t length = call.end - call.start;
  if (length >= (call.waker != 0 ? kSlowWait : kSlowCall)) {
    journal.run_end = 0;
    return true;
  }
  if (call.start - journal.run_end > kBreakInRun) {
    journal.run_start = call.start;
    journal.run_inside = 0;
  }
  journal.run_end = call.end;
  journal.run_inside += length;
  if (journal.run_inside < kSlowRun) return false;
  call = {call.name, journal.run_start, call.end, call.nature, call.waker, call.waker_pid};
  call.between = std::max<int64_t>(0, call.end - call.start - journal.run_inside);
  journal.run_end = 0;
  return true;
}

void write_call(const Call& call, Subject subject) {
  // The child of vfork or of a raw clone has its parent's journal, and must leave it alone.
  if (journal.writing || !recording() || static_cast<uint32_t>(getpid()) != own_pid) return;
  if (on_cupti_thread()) return;  // it may hold a lock that the program is waiting for
  at_a_desk([&](Desk& desk) {
    journal.writing = true;
    if (!std::exchange(journal.announced, true)) {
      watch_for_thread_end();
      write_thread_name(desk);
    }
    char path[kLongestPath];
    Backtrace trace;
    if (call.nature != Nature::kWaitsForGil) unwind_within_budget(call, trace);
    desk.pen.write_sparingly(*channel,
                             rec::LibcCall{{own_pid, own_tid(), call.start, call.end},
                                           call.name,
                                           path_of(subject, path),
                                           call.nature,
                                           call.waker,
                                           static_cast<uint64_t>(call.between),
                                           {reinterpret_cast<char*>(trace.addresses), trace.size * sizeof(uint64_t)},
                                           call.waker_pid,
                                           call.ending,
                                           call.object});
    journal.writing = false;
  });
}

}  // namespace gapscope::interpose
