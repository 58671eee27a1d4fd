#include "probes/interpose/cupti_threads.h"

constinit gapscope::cupti::Use gapscope_cupti_use;

namespace gapscope::interpose {

ThreadOwner find_thread_owner() {
  const int starter = gapscope_cupti_use.starter;
  return starter != 0 && cupti::is_our_thread(starter) ? ThreadOwner::kCupti : ThreadOwner::kProgram;
}

}  // namespace gapscope::interpose
