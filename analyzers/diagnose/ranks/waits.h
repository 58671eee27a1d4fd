#pragma once

#include "analyzers/diagnose/ranks/lateness.h"

namespace gapscope::ranks {

// Of a rank's pictures over time.
constexpr size_t kFewestBins = 200;

// Sets each device's `collective_waits`. `devices` stand for the job's members, one for one.
void add_waits(const Job& job, const Lateness& lateness, std::vector<DeviceSummary>& devices);

}  // namespace gapscope::ranks
