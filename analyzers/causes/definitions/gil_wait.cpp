#include "analyzers/causes/cause.h"

namespace gapscope {

constexpr CauseDefinition definitions::kGilWait{
    .topic = {.id = "gil_wait",
              .title = "Waiting for Python's GIL",
              .meaning = "Another Python thread held the interpreter lock. The launching thread gives the lock up in "
                         "nearly every CUDA call, and waits 5 ms by default each time to get it back.",
              .recognised = "nsys's GIL ranges, or condition waits made by the interpreter itself. The culprit is the "
                            "thread that ran meanwhile.",
              .look_alikes =
                  "Queues and threading.Lock wait on semaphores, and take on the activity of whoever releases them.",
              .fix = "Move the other thread's Python work into a process, or into code that releases the GIL. "
                     "sys.setswitchinterval(0.0002) shortens each wait meanwhile."},
    .origin = Origin::kHost,
    .charged_to = ChargedTo::kThread,
    .renamed_by = {Renamer::kAwaitedWork},
    .seen = "During the gaps, the trace records that {waiter} waits for the GIL.",
};

}  // namespace gapscope
