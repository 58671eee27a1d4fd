#pragma once

#include <ostream>

#include "analyzers/report/report.h"

namespace gapscope {

// One row for each listed gap. The culprit is the gap's own where the report tells its story, else its finding's.
void write_csv(const Report& report, std::ostream& out);

}  // namespace gapscope
