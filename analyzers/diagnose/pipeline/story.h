#pragma once

#include "analyzers/diagnose/cases/tallying.h"
#include "analyzers/report/report.h"

namespace gapscope {

// The cause of the finding that each tally became part of.
using CausesByKey = std::map<TallyKey, Cause>;

// What the launching thread, those it waited for and the busy bystanders did around one gap. Leaves `gap` to the
// caller.
GapStory tell_story(const IndexedTrace& index, const Device& device, const Gap& gap, const std::vector<GapPart>& parts,
                    const CausesByKey& causes);

}  // namespace gapscope
