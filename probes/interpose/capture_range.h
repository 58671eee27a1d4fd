// Opens and closes the part of the run that is to be recorded, from the program's own calls.
#pragma once

#include "probes/channel/channel.h"
#include "probes/interpose/wrap.h"

namespace gapscope::interpose {

void pause_briefly();

// Holds the calling thread up, but never for good.
void wait_while(const auto& condition) {
  constexpr int64_t kPatience = 5000 * rec::kMillisecond;
  const int64_t give_up = rec::clock_now() + kPatience;
  while (condition() && rec::clock_now() < give_up) pause_briefly();
}

// These come before the call itself. They return when the recorder is on, or off, so that the range is exact.
void follow_profiler_call(bool starts);
void count_launch(Word kernel, bool is_graph);
void count_exchange();  // a copy, or a wait for the GPU

}  // namespace gapscope::interpose
