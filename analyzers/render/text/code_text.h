// The program's own code, as the text reports show it.
#pragma once

#include "analyzers/report/report.h"
#include "analyzers/report/words/terminal.h"

namespace gapscope {

// One row for each: "train.py:17 │ return median_filter(image)   96%". Rows are cut, not wrapped.
std::string quoted_lines(const std::vector<LineShare>& lines, const TerminalStyle& style, size_t indent);

// The rows of folded_stack().
std::string stack_rows(const Actor& actor, const TerminalStyle& style, size_t indent);

}  // namespace gapscope
