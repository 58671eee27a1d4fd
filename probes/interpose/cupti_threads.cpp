#include "probes/interpose/cupti_threads.h"

#include <sys/prctl.h>
#include <unistd.h>

#include <cstring>

constinit gapscope::cupti::Use gapscope_cupti_use;

namespace gapscope::interpose {

ThreadOwner find_thread_owner() {
  const int starter = gapscope_cupti_use.starter;
  char name[17] = {};
  const bool ours = starter != 0 && starter != gettid() && prctl(PR_GET_NAME, name) == 0 &&
                    std::strcmp(name, cupti::kThreadName) == 0;
  return ours ? ThreadOwner::kCupti : ThreadOwner::kProgram;
}

}  // namespace gapscope::interpose
