#pragma once

#include "analyzers/causes/cause.h"
#include "analyzers/diagnose/ranks/lateness.h"

namespace gapscope {

extern const Topic kStraggler;

namespace ranks {

// Adds the observation to the job's report, unless the ranks hardly wait for each other.
void add_straggler(const Job& job, const Lateness& lateness, Report& report);

}  // namespace ranks
}  // namespace gapscope
