// compare --fail-above.
#pragma once

#include "analyzers/compare/comparison.h"
#include "analyzers/compare/run.h"

namespace gapscope {

// One sentence for each reason why the runs do not pass: a step that takes longer than the base's by more than
// `limit` (0.05 for 5%), or a report of the base's with nothing to hold against it.
std::vector<std::string> slowdown_failures(const std::vector<Run>& runs, const Comparison& comparison, double limit);

}  // namespace gapscope
