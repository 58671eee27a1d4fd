#include "probes/channel/launch_cpus.h"

#include <algorithm>

namespace gapscope::rec {

void LaunchCpus::fit_to(const cpu_set_t& job) {
  const int count = CPU_COUNT(&job);
  places_ = static_cast<uint32_t>(std::clamp(std::min(count / 2, count - 2), 0, kMostPlaces));
}

void LaunchCpus::add(int cpu) {
  const auto is_it = [&](const std::atomic<int>& known) { return known == cpu + 1; };
  if (cpu < 0 || places_ == 0 || std::any_of(cpus_plus_one_, cpus_plus_one_ + places_, is_it)) return;
  cpus_plus_one_[added_++ % places_] = cpu + 1;
}

bool LaunchCpus::remove_from(cpu_set_t& cpus) const {
  for (const int known : cpus_plus_one_) {
    if (known != 0) CPU_CLR(known - 1, &cpus);
  }
  return added_ != 0;
}

}  // namespace gapscope::rec
