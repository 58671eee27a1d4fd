#pragma once

#include <vector>

#include "analyzers/report/report.h"

namespace gapscope {

// The report of a whole job, from those of its ranks. Throws UserError if two are of the same rank.
Report merge_ranks(std::vector<Report> reports, unsigned jobs);

// For one trace that holds several ranks' GPUs: looks for a straggler among them.
void compare_own_devices(Report& report, unsigned jobs);

// Leaves only the longest gaps listed, an overview of about as many bins, and no stories.
void shrink_for_merging(Report& report, size_t most_gaps);

}  // namespace gapscope
