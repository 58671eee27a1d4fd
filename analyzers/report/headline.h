// What a report puts first, for every output format that people read.
#pragma once

#include "analyzers/report/report.h"

namespace gapscope {

// "NVIDIA H100, 4.20 s: GPU idle 266 ms (6.3%)." and the sentence that follows it.
std::string headline_figures(const Report& report);
std::string headline_verdict(const Report& report);

}  // namespace gapscope
