#pragma once

#include "analyzers/diagnose/blame/blame.h"
#include "analyzers/report/report.h"

namespace gapscope {

// What the launching thread, those it waited for and the busy bystanders did around one gap. Leaves `gap` to the
// caller.
GapStory tell_story(const IndexedTrace& index, const Device& device, const Gap& gap, const std::vector<Slice>& slices);

}  // namespace gapscope
