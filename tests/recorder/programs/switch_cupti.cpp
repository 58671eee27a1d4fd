// usage: switch_cupti TIMES PROCESSES
// Under `gapscope record --delay`, has that many processes attach and detach CUPTI again and again.
#include <cstdio>
#include <cstdlib>
#include <thread>

#include "probes/channel/channel.h"

using namespace std::chrono_literals;

int main(int argc, char** argv) {
  gapscope::rec::Channel* channel = gapscope::rec::attach_channel();
  if (argc != 3 || channel == nullptr) return 2;
  const auto processes = static_cast<uint32_t>(std::atoi(argv[2]));
  const auto await = [](const std::atomic<uint32_t>& count, uint32_t wanted) {
    for (int waited = 0; count != wanted; ++waited) {
      if (waited == 10'000) std::exit(1);
      std::this_thread::sleep_for(1ms);
    }
  };
  for (int made = 0; made < std::atoi(argv[1]); made += 2) {
    const uint32_t detached = channel->detachments;
    channel->recording_gpu = true;
    await(channel->gpu_probes, processes);
    channel->recording_gpu = false;
    await(channel->detachments, detached + processes);
    std::printf("%d\n", made + 2);
    std::fflush(stdout);
  }
}
