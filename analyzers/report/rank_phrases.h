#pragma once

#include "analyzers/report/report.h"

namespace gapscope {

// A line for each rank of a job; in a large job for those that matter most, unless `everything` is asked for.
std::vector<std::string> rank_lines(const Report& report, bool everything);

}  // namespace gapscope
