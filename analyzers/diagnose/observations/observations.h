// What is slow or wasteful without leaving a gap.
#pragma once

#include <span>
#include <vector>

#include "analyzers/causes/cause.h"
#include "analyzers/diagnose/gaps/gaps.h"
#include "analyzers/diagnose/names/names.h"
#include "analyzers/report/report.h"
#include "collectors/ncu/kernel_profile.h"

namespace gapscope {

// Those that share the headline first, then by cost. Throws UserError if no profile is of a kernel of the trace.
std::vector<Observation> observe(const Trace& trace, const Names& names, const std::vector<DeviceGaps>& devices,
                                 const std::vector<KernelProfile>& profiles = {});

// One for each kind of observation.
std::span<const Topic> observation_topics();

}  // namespace gapscope
