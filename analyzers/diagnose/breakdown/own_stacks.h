#pragma once

#include "analyzers/diagnose/blame/tally.h"
#include "analyzers/report/report.h"

namespace gapscope {

// Where in the program's own code the culprits of a finding stood, heaviest first. The shares are of the stacks that
// were seen, so they add up to less than 1 if some have no code of the program's.
std::vector<StackShare> own_stacks_of(const IndexedTrace& index, const Tally& tally);

}  // namespace gapscope
