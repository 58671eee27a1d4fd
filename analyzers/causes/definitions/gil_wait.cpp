#include "analyzers/causes/cause.h"

namespace gapscope {

constexpr CauseDefinition definitions::kGilWait{
    .topic = {.id = "gil_wait",
              .title = "Waiting for Python's GIL",
              .meaning = "Another Python thread held the GIL. The launching thread releases it in nearly every CUDA "
                         "call, and by default waits 5 ms to get it back.",
              .recognised = "The trace records the wait, or the interpreter itself waits on a condition variable.",
              .look_alikes =
                  "Waits on a queue or threading.Lock are blamed on whatever the releasing thread was doing.",
              .fix = "Move the other thread's Python work into a process, or into code that releases the GIL. "
                     "sys.setswitchinterval(0.0002) shortens each wait meanwhile."},
    .origin = Origin::kHost,
    .charged_to = ChargedTo::kThread,
    .renamed_by = {Renamer::kAwaitedWork},
    .seen = "During the gaps, the trace shows {waiter} waiting for the GIL.",
};

}  // namespace gapscope
