#pragma once

#include <ostream>

#include "analyzers/compare/comparison.h"

namespace gapscope {

void write_comparison_json(const Comparison& comparison, std::ostream& out);

}  // namespace gapscope
