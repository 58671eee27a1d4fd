#pragma once

#include "analyzers/compare/comparison.h"
#include "analyzers/compare/run.h"

namespace gapscope {

// Of two or more runs; the first is the base. Throws UserError if they have nothing in common.
Comparison compare(const std::vector<Run>& runs);

// One sentence for each reason why the runs do not pass: a step that takes longer than the base's by more than
// `limit` (0.05 for 5%), or a report of the base's with nothing to hold against it.
std::vector<std::string> gate_failures(const std::vector<Run>& runs, const Comparison& comparison, double limit);

}  // namespace gapscope
