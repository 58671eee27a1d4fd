// One self-contained page, of under 5 MB whatever the size of the trace.
#pragma once

#include <ostream>

#include "analyzers/compare/comparison.h"
#include "analyzers/compare/run.h"

namespace gapscope {

// That stand side by side, each with its timeline.
constexpr size_t kMostRunsOnPage = 4;

// The timeline opens on the gap numbered `gap`, or on the worst if that is 0.
void write_html(const Report& report, int64_t gap, std::ostream& out);

void write_html(const Comparison& comparison, const std::vector<Run>& runs, std::ostream& out);

}  // namespace gapscope
