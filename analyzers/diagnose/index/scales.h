// The lengths of time that many rules share. A threshold of one rule alone stands beside that rule.
#pragma once

#include "collectors/model/interval.h"

namespace gapscope {

// Too short to hold anything worth naming: a few launches take as long.
constexpr Ns kNegligible = 50 * kUs;
// Anything shorter is the ordinary cost of getting from one launch to the next.
constexpr Ns kBrief = 100 * kUs;
// Longer than a wake-up, or than a kernel thread borrows a CPU for. Such a delay has a reason worth looking for.
constexpr Ns kNoticeable = 200 * kUs;
// A waiter resumes within this time of whatever released it.
constexpr Ns kWakeLatency = 1 * kMs;
// Logs, samples and a process's start are no more exact than this, so they say nothing about a shorter stall.
constexpr Ns kShortestStall = 1 * kMs;

}  // namespace gapscope
