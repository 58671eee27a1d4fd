#include "analyzers/causes/cause.h"

namespace gapscope {

constexpr CauseDefinition definitions::kFileIo{
    .topic =
        {.id = "file_io",
         .title = "File I/O",
         .meaning = "The launching thread was doing file I/O, or waiting for a thread that was. Closing or syncing a "
                    "file can take tens of milliseconds.",
         .recognised =
             "The launching thread is in a file call, or repeatedly wakes just as another thread's file call returns.",
         .look_alikes = "A thread that only happens to write during the gaps is not blamed. Without file paths, a long "
                        "blocking read may be reported as input_wait.",
         .fix = "Move the file work to a thread that the launching thread never waits for, and hold no shared "
                "lock during it."},
    .origin = Origin::kHost,
    .charged_to = ChargedTo::kThread,
    .renamed_by = {Renamer::kAwaitedWork, Renamer::kTask},
    .seen = "During the gaps {culprit} waits on page faults that read a memory-mapped file from disk.",
    .located_title = "File I/O",
};

}  // namespace gapscope
