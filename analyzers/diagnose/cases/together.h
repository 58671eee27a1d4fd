// Whether the gaps of two tallies occur at the same times.
#pragma once

#include "analyzers/diagnose/blame/tally.h"
#include "analyzers/diagnose/gaps/gaps.h"

namespace gapscope {

// The tally's gaps that lose at least `least`, with as long again on either side. Merged.
std::vector<Interval> surroundings_of(const Tally& tally, Ns least, const std::vector<DeviceGaps>& devices);

// The share of the tally's time that lies in gaps that touch `around`.
double share_within(const Tally& tally, const std::vector<Interval>& around, const std::vector<DeviceGaps>& devices);

// With this share of its time around another's gaps, a tally counts as occurring together with it.
constexpr double kStrikesWith = 2.0 / 3;

}  // namespace gapscope
