// Waits that end on a grid of the kernel's.
#pragma once

#include <optional>
#include <vector>

#include "collectors/model/interval.h"

namespace gapscope {

// The scheduler tick to which these waits were rounded, if they were. `tick_based`: the call is known to count in
// ticks, so that even a perfectly steady run of waits may be taken as rounded.
std::optional<Ns> infer_tick(std::vector<Interval> waits, bool tick_based);

// Whether the waits begin anywhere between two ticks. If so, their ending on the grid can be no coincidence.
bool vary_in_length(const std::vector<Interval>& waits, Ns tick);

// Whether these stretches off the CPU end as the default period of a cgroup's quota does.
bool ends_on_quota_period(std::vector<Interval> stretches);

}  // namespace gapscope
