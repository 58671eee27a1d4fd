#pragma once

#include "analyzers/causes/cause.h"
#include "analyzers/ranks/lateness.h"

namespace gapscope {

extern const Topic kStraggler;

namespace ranks {

// Nothing if the ranks hardly wait for each other.
std::optional<Observation> find_straggler(const Job& job, const Lateness& lateness);

}  // namespace ranks
}  // namespace gapscope
