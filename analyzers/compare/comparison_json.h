#pragma once

#include <ostream>
#include <set>

#include "analyzers/compare/comparison.h"

namespace gapscope {

void write_comparison_json(const Comparison& comparison, std::ostream& out);

// The keys of the outermost object, as far as the text is JSON. It may be cut short.
std::set<std::string> outer_json_keys(const std::string& text);

}  // namespace gapscope
