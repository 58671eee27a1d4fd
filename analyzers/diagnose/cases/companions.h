#pragma once

#include "analyzers/diagnose/cases/case.h"

namespace gapscope {

// One act, such as a checkpoint, may stall in several ways. The largest of the cases that strike together gets the
// others as its companions.
void find_companions(std::vector<Case>& cases, const Setting& setting);

}  // namespace gapscope
