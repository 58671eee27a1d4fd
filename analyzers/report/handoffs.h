// A gap's story, boiled down for pictures and tables.
#pragma once

#include "analyzers/report/report.h"

namespace gapscope {

// The longest part with the gap's own cause, or null.
const GapStory::Part* main_part_of(const GapStory& story);

// When a thread let the next one, or at last the GPU, go on.
struct Handoff {
  const Actor* actor = nullptr;
  Ns time = 0;
};

// From the culprit to the launching thread, in order of time. Empty if the GPU waited for no thread.
std::vector<Handoff> handoffs_of(const GapStory& story);

// For each of the report's gaps, its story or null.
std::vector<const GapStory*> stories_by_gap(const Report& report);

}  // namespace gapscope
