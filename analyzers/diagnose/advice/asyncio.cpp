// Python's event loop.

#include "analyzers/diagnose/advice/rule.h"

namespace gapscope {
namespace {

bool blocks_the_loop(const Situation& s) {
  return !s.is_in("torch/nn/modules/module.py:*") && s.figures.stalls.median_ns >= kMs;
}

bool waits_for_events(const Situation& s) { return s.is_in("selectors.py:select") && !s.is_in_other_process(); }

}  // namespace

const AdviceTable& asyncio_advice() {
  static const AdviceTable kRules = {
      {.causes = {Cause::kSleep},
       .in = {"asyncio/tasks.py:sleep"},
       .title = "Sleeping in a coroutine",
       .fix = "The coroutine sleeps while the GPU has no work. Await the queue itself, with asyncio.wait_for() for a "
              "deadline, and do not sleep at all while requests are waiting."},
      {.causes = {Cause::kHostCompute},
       .in = {"asyncio/events.py:_run"},
       .when = blocks_the_loop,
       .fix = "This blocks the event loop, so the coroutine that feeds the GPU cannot run. Make {what} faster, or hand "
              "it to asyncio.to_thread(), or to a process pool if it holds the GIL."},
      {.causes = {Cause::kSleep, Cause::kFileIo},
       .in = {"asyncio/events.py:_run"},
       .when = [](const Situation& s) { return s.task != Task::kCheckpoint; },
       .fix = "This call blocks the event loop, so the coroutine that feeds the GPU cannot run. Use its asynchronous "
              "form, or hand it to asyncio.to_thread()."},
      {.causes = {Cause::kInputWait},
       .in = {"asyncio/base_events.py:_run_once"},
       .when = waits_for_events,
       .title = "Waiting for requests",
       .fix = "The event loop has nothing to do. If requests arrive at their own pace, nothing is wrong: the GPU has "
              "spare capacity.",
       .real_idle = true},
  };
  return kRules;
}

}  // namespace gapscope
