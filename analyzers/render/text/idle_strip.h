#pragma once

#include "analyzers/report/report.h"
#include "analyzers/report/words/terminal.h"

namespace gapscope {

// One line that shows when the device was idle: "▁▁█▁▁█▁  1.20 s to 3.90 s; █ is 100% idle". Empty if it has no span.
std::string idle_strip(const DeviceSummary& device, const TerminalStyle& style, size_t indent = 0);

}  // namespace gapscope
