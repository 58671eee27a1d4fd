#include "analyzers/causes/cause.h"

namespace gapscope {

constexpr CauseDefinition definitions::kFileIo{
    .topic = {.id = "file_io",
              .title = "File I/O",
              .meaning = "A thread was opening, reading, writing, syncing or closing a file, and the launching thread "
                         "either was that thread or waited for it. Closing and syncing can take tens of milliseconds, "
                         "because they push buffered data to the disk or the network.",
              .recognised = "The launching thread is in a file call during the gap, or its wait ends just as another "
                            "thread's file call returns, gap after gap.",
              .look_alikes = "A thread that writes during every gap but that nobody waits for is a bystander: its "
                             "calls do not end when the gaps do. A read that blocks in one piece, with no path and no "
                             "open nearby, is taken for a pipe or socket (input_wait).",
              .fix = "Move the file work to a thread that the launching thread never waits for, and hold no shared "
                     "lock during it."},
    .origin = Origin::kHost,
    .charged_to = ChargedTo::kThread,
    .renamed_by = {Renamer::kAwaitedWork, Renamer::kTask},
    .seen = "During the gaps {culprit} waits in page faults that read a mapped file from the disk.",
    .located_title = "File I/O",
};

}  // namespace gapscope
