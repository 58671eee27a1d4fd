#pragma once

#include "analyzers/report/report.h"

namespace gapscope::ranks {

// Folds the ranks that stand in the same place and, if some wait in a collective, points the hang at the odd ones.
void merge_standstills(const std::vector<Report>& reports, Report& merged);

}  // namespace gapscope::ranks
