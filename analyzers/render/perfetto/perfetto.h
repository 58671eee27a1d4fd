#pragma once

#include <ostream>

#include "analyzers/report/report.h"

namespace gapscope {

// The report's gaps with their wake arrows, and the events of `trace` that reach into `window`.
// With no trace, only the gaps and arrows.
void write_perfetto(const Report& report, const Trace* trace, const Interval& window, std::ostream& out);

}  // namespace gapscope
