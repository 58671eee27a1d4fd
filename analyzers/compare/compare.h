#pragma once

#include "analyzers/compare/comparison.h"
#include "analyzers/compare/run.h"

namespace gapscope {

// Of two or more runs; the first is the base. Throws UserError if they have nothing in common.
Comparison compare(const std::vector<Run>& runs);

}  // namespace gapscope
