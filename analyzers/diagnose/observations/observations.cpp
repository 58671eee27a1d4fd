#include "analyzers/diagnose/observations/observations.h"

#include <fmt/core.h>

#include <tuple>

#include "analyzers/diagnose/observations/profiled_kernels.h"
#include "analyzers/diagnose/observations/rules.h"
#include "analyzers/diagnose/ranks/straggler.h"

namespace gapscope {
namespace {

// The devices of a job mostly do the same, so each kind is told once, for the device where it costs most.
void keep_costliest(std::vector<Observation>& kept, Observation observation) {
  const auto same =
      std::find_if(kept.begin(), kept.end(), [&](const Observation& o) { return o.kind == observation.kind; });
  if (same == kept.end()) {
    kept.push_back(std::move(observation));
  } else if (observation.cost_ns > same->cost_ns) {
    *same = std::move(observation);
  }
}

}  // namespace

std::vector<Observation> observe(const Trace& trace, const Names& names, const std::vector<DeviceGaps>& devices,
                                 const std::vector<KernelProfile>& profiles) {
  require_profiled_kernel(trace, profiles);
  std::vector<Observation> observations;
  for (const DeviceGaps& device : devices) {
    if (device.span_ns == 0) continue;
    for (auto found : {find_atomic_contention(trace, device, profiles), find_kernel_bound(trace, device, profiles),
                       find_no_copy_overlap(trace, names, device), find_launch_blocking(trace, names, device),
                       find_slowed_by_host(trace, names, device)}) {
      if (!found) continue;
      found->figures["device"] = device.device->id;
      if (devices.size() > 1) found->summary += fmt::format(" This is on device {}.", device.device->id);
      keep_costliest(observations, std::move(*found));
    }
  }
  if (auto spinning = find_spin_wait(trace, names, devices)) observations.push_back(std::move(*spinning));
  std::stable_sort(observations.begin(), observations.end(), [](const Observation& a, const Observation& b) {
    return std::tie(a.headline, a.cost_ns) > std::tie(b.headline, b.cost_ns);
  });
  return observations;
}

std::span<const Topic> observation_topics() {
  static const Topic kTopics[] = {kSpinWait,       kKernelBound,  kAtomicContention, kNoCopyOverlap,
                                  kLaunchBlocking, kSlowedByHost, kStraggler};
  return kTopics;
}

}  // namespace gapscope
