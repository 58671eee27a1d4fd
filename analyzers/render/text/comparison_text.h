#pragma once

#include "analyzers/compare/comparison.h"
#include "analyzers/report/words/terminal.h"

namespace gapscope {

// Of many programs, only those that differ most are told in full, unless `everything` is asked for.
std::string comparison_text(const Comparison& comparison, const TerminalStyle& style, bool everything);

}  // namespace gapscope
