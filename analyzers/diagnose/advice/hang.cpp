// For a job that is stuck. Advice on speed would be no use to it, so one of these applies to every hang.

#include "analyzers/diagnose/advice/rule.h"

namespace gapscope {
namespace {

using State = Standing::State;

bool is_hang(const Situation& s) { return s.hang != nullptr; }

template <Tie::Kind Kind>
bool has_tie(const Situation& s) {
  return is_hang(s) && std::ranges::any_of(s.hang->trail().stops, [](const Trail::Stop& stop) {
           return stop.onward && stop.onward->kind == Kind;
         });
}

template <State Far>
bool ends_in(const Situation& s) {
  return is_hang(s) && s.hang->trail().far_end().state == Far;
}

template <Cause Doing>
bool is_stuck_in(const Situation& s) {
  return is_hang(s) && s.doing == Doing;
}

bool all_ranks_entered(const Situation& s) { return is_hang(s) && s.hang->launchers[s.hang->telling].in_collective; }
bool waits_for_itself(const Situation& s) {
  return is_hang(s) && s.hang->trail().cycle_start == s.hang->trail().stops.size() - 1;
}
bool kernel_never_ends(const Situation& s) { return is_hang(s) && s.hang->launchers[s.hang->telling].device->unended; }

}  // namespace

const AdviceTable& hang_advice() {
  static const AdviceTable kRules = {
      {.causes = {Cause::kCollectiveWait},
       .when = all_ranks_entered,
       .title = "A collective does not end",
       .fix = "Look at all the ranks together: gapscope inspect -o DIR/ on every node, and then gapscope analyze DIR. "
              "If none is missing, check that they call the same collective with the same sizes, and run with "
              "NCCL_DEBUG=INFO to see network errors."},
      {.causes = {Cause::kCollectiveWait}, .fix = "{general}"},
      {.causes = {Cause::kDeadlock},
       .when = has_tie<Tie::Kind::kReader>,
       .title = "Deadlock on a full pipe",
       .fix = "Read what the child writes before waiting for it to end. In Python, use communicate() in place of "
              "wait(), and empty a Queue before join()."},
      {.causes = {Cause::kDeadlock},
       .when = waits_for_itself,
       .fix = "The thread takes a lock that it already holds. Release it first, or use a reentrant lock."},
      {.causes = {Cause::kDeadlock},
       .when = has_tie<Tie::Kind::kEnd>,
       .fix = "Release the lock before waiting for the other thread or process to end."},
      {.causes = {Cause::kDeadlock}, .fix = "{general}"},

      {.when = has_tie<Tie::Kind::kForkedHolder>,
       .title = "A lock was inherited through fork",
       .fix =
           "A forked process gets each lock as it was, but not the thread that would release it. Start workers with "
           "the spawn method (multiprocessing_context=\"spawn\" in a DataLoader), or fork before any thread starts."},
      // A queue waits on a lock that nobody holds, too.
      {.when =
           [](const Situation& s) { return has_tie<Tie::Kind::kNoHolder>(s) && !is_stuck_in<Cause::kInputWait>(s); },
       .title = "A lock is never released",
       .fix = "Look for a path that takes the lock and does not release it, such as an exception or an early return. A "
              "`with` block or a lock guard always releases it."},
      {.when = ends_in<State::kDead>,
       .title = "A worker has died",
       .fix = "Find out why {culprit} ended: signal 9 is often the kernel's out-of-memory killer, which dmesg shows. "
              "Give the wait a timeout, and check that the worker is alive."},
      {.when = ends_in<State::kStopped>,
       .fix = "{culprit} was stopped by a signal or a debugger. Resume it with kill -CONT."},
      {.when = kernel_never_ends,
       .title = "A kernel does not end",
       .fix = "Look in that kernel for a loop or a barrier that some of its threads never leave. cuda-gdb can attach "
              "to the job and show where they are."},
      {.when = ends_in<State::kSpinning>,
       .title = "A loop does not end",
       .fix = "Check the loop's condition: something that should change it does not. If it waits for another thread, "
              "give it a deadline."},
      {.when = ends_in<State::kSleeping>,
       .title = "Stuck waiting for a sleeping thread",
       .fix = "{culprit} sleeps while the GPU waits for it. If it polls or retries, give that a deadline, and let it "
              "fail with an error."},
      {.in = {"threading.py:_shutdown"},
       .when = is_hang,
       .title = "The program has ended, but one of its threads has not",
       .fix = "Python waits for every thread that is not a daemon. Tell that thread to stop, or start it with "
              "daemon=True."},
      {.in = {"queue.py:join", "*/queues.py:join"},
       .when = is_hang,
       .title = "Queue.join() never returns",
       .fix =
           "Queue.join() needs one task_done() for each item. Call that in a `finally` block, so that an exception or "
           "a `continue` does not skip it."},
      {.in = {"concurrent/futures/_base.py:result"},
       .when = is_hang,
       .title = "A future gets no result",
       .fix = "No thread is working on it. If result() is called by a task of the same pool, or on the event loop's "
              "own thread, the future can never run: await it, or use another pool."},
      {.in = {"multiprocessing/pool.py:get", "multiprocessing/pool.py:next"},
       .when = is_hang,
       .title = "A pool's task gets no result",
       .fix = "No worker is running the task. A Pool replaces a worker that is killed, but loses its task: look for "
              "the out-of-memory killer in dmesg. ProcessPoolExecutor raises an error instead."},
      {.in = {"asyncio/base_events.py:_run_once"},
       .when = [](const Situation& s) { return is_stuck_in<Cause::kInputWait>(s) && s.is_in("selectors.py:select"); },
       .title = "Every coroutine is waiting",
       .fix = "They wait for input that never arrives, or for each other. Suspended coroutines cannot be seen from "
              "outside: print the stacks of asyncio.all_tasks(), and put asyncio.timeout() around the awaits."},
      {.when = is_stuck_in<Cause::kFileIo>,
       .title = "A file operation hangs",
       .fix = "Check the file system that holds it: a network mount whose server is gone blocks for ever. Copy the "
              "data to a local disk."},
      {.when = is_stuck_in<Cause::kOutputWait>,
       .title = "Nobody reads the output",
       .fix = "The pipe or socket is full. Unblock its reader, or write to a file."},
      {.when = is_stuck_in<Cause::kInputWait>,
       .title = "Input does not arrive",
       .fix =
           "Check on whatever {culprit} reads from. Give the call a timeout, so that it fails and can be tried again."},
      {.when = is_hang,
       .fix = "Look through the other threads' stacks (--all) for the one that should end this wait. Give the wait a "
              "timeout, so that it fails with an error."},
  };
  return kRules;
}

}  // namespace gapscope
