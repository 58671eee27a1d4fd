#include "probes/interpose/sandboxes.h"

#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "probes/interpose/journal.h"

namespace gapscope::interpose {

// With no filter, the call only asks what the kernel can do.
void stand_down_for_sandbox(Word system_call, Word a, Word b, Word c) {
  const int first = static_cast<int>(a);
  const bool by_prctl =
      system_call == SYS_prctl && first == PR_SET_SECCOMP && (static_cast<int>(b) == SECCOMP_MODE_STRICT || c != 0);
  const bool by_seccomp =
      system_call == SYS_seccomp &&
      (first == SECCOMP_SET_MODE_STRICT ? static_cast<int>(b) == 0 : first == SECCOMP_SET_MODE_FILTER && c != 0);
  static std::atomic<bool> done = false;
  if (!(by_prctl || by_seccomp) || channel == nullptr || done.exchange(true)) return;
  rec::write_note(*channel,
                  "A process has put itself in a seccomp sandbox. From there on, it is seen only from outside.");
  stop_observing();
}

GAPSCOPE_WRAP(prctl, (stand_down_for_sandbox(SYS_prctl, words.at[0], words.at[1], words.at[2]), next(words)))

}  // namespace gapscope::interpose
