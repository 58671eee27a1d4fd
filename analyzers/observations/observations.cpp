#include "analyzers/observations/observations.h"

#include <tuple>

#include "analyzers/observations/rules.h"

namespace gapscope {

std::vector<Observation> observe(const Trace& trace, const Names& names, const std::vector<DeviceGaps>& devices) {
  std::vector<Observation> observations;
  for (const auto rule : {find_spin_wait}) {
    if (auto observation = rule(trace, names, devices)) observations.push_back(std::move(*observation));
  }
  std::stable_sort(observations.begin(), observations.end(), [](const Observation& a, const Observation& b) {
    return std::tie(a.headline, a.cost_ns) > std::tie(b.headline, b.cost_ns);
  });
  return observations;
}

std::span<const Topic> observation_topics() {
  static const Topic kTopics[] = {kSpinWait};
  return kTopics;
}

}  // namespace gapscope
