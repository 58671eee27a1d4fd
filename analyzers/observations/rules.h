// Each rule has a file of its own, with its Topic.
#pragma once

#include "analyzers/observations/observations.h"

namespace gapscope {

extern const Topic kSpinWait;
std::optional<Observation> find_spin_wait(const Trace& trace, const Names& names,
                                          const std::vector<DeviceGaps>& devices);

}  // namespace gapscope
