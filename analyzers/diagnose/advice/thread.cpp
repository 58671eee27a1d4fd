// For a culprit that holds up the launching thread from another thread or process, in any language.

#include "analyzers/diagnose/advice/rule.h"
#include "analyzers/report/phrases.h"

namespace gapscope {
namespace {

bool on_other_thread(const Situation& s) { return s.is_on_other_thread(); }

template <Syscall Kind>
bool waits_in(const Situation& s) {
  return s.is_on_other_thread() && classify_syscall(s.waiter().call) == Kind;
}

}  // namespace

const AdviceTable& thread_advice() {
  // What the holder of a lock, or the far end of a queue, passes on to the thread that waits for it.
  static const std::vector kHolders = {Cause::kFileIo, Cause::kHostCompute, Cause::kSleep, Cause::kPageFaults};
  static const AdviceTable kRules = {
      {.when = [](const Situation& s) { return s.link == Link::Kind::kTeam; },
       .fix = "The other threads of the parallel region wait for {culprit}. Share the work out more evenly (in OpenMP, "
              "schedule(dynamic)), or queue the next GPU work before the parallel region.",
       .or_queue = true},
      {.causes = kHolders,
       .when = waits_in<Syscall::kLock>,
       .fix = "On {culprit}, release the lock before {what}. Hold it only to hand the data over.",
       .or_queue = true},
      {.causes = kHolders,
       .when = waits_in<Syscall::kFileLock>,
       .fix = "{culprit} holds the file lock during {what}. Release the lock before that, or give each process a file "
              "of its own.",
       .or_queue = true},
      {.causes = {Cause::kSleep},
       .when = on_other_thread,
       .fix = "If {culprit} paces the input, the GPU has nothing to do and nothing is wrong. Otherwise take the sleep "
              "out of its path."},
      {.causes = kHolders,
       .when = [](const Situation& s) { return s.is_on_other_thread() && s.strikes_every_step(); },
       .fix = "{waiter} waits for {culprit} in every step. Make {what} faster, share it among more threads, or start "
              "it a step ahead."},
      // Python's locks and its queues are both semaphores.
      {.causes = kHolders,
       .language = Language::kPython,
       .when = waits_in<Syscall::kSemaphore>,
       .fix = "If {culprit} holds a lock, release it before {what}. If it fills a queue, make the queue deeper.",
       .or_queue = true},
      {.causes = kHolders,
       .when = on_other_thread,
       .fix = "{waiter} waits for {culprit}. Move {what} to a thread that nobody waits for, or put a deeper queue "
              "between the two.",
       .or_queue = true},
      {.causes = {Cause::kPreempted},
       .when = on_other_thread,
       .fix = "Keep {culprit} and {waiter} on different cores (taskset, sched_setaffinity), or lower the priority of "
              "the first."},
      {.when = [](const Situation& s) { return s.awaits_child; },
       .title = kChildWaitTitle,
       .fix = "Start the child process earlier, or let another thread wait for it."},
  };
  return kRules;
}

}  // namespace gapscope
