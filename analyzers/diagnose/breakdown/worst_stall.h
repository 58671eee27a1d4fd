#pragma once

#include "analyzers/diagnose/cases/case.h"

namespace gapscope {

// The gap, or the burst of gaps, that the case's figures give as its worst.
std::optional<WorstStall> worst_stall_of(const Case& found);

}  // namespace gapscope
