#include "probes/cupti/lull.h"

#include <algorithm>
#include <span>
#include <thread>

#include "probes/cupti/driver.h"

namespace gapscope::cupti {

Lull::Lull(const rec::Channel& channel, Use& use, int64_t patience) : use_(use) {
  use_.switching = true;
  const int64_t deadline = rec::clock_now() + patience;
  const auto pid = static_cast<uint32_t>(getpid());
  const auto is_in_call = [&](const rec::Launchers::Slot& slot) { return slot.pid == pid && slot.in_call; };
  while (std::ranges::any_of(std::span(channel.launchers.slots), is_in_call)) {
    if (rec::clock_now() >= deadline) return;
    std::this_thread::sleep_for(std::chrono::microseconds(100));
  }
  holds_ = use_.captures == 0 && gpus_drain_by(deadline);
}

}  // namespace gapscope::cupti
