// --fail-above, for CI.
#pragma once

#include "analyzers/cli/options.h"
#include "analyzers/report/report.h"

namespace gapscope {

// The option's value as a share: 0.05 for "5" or "5%".
std::optional<double> gate_limit(const CommandOptions& options);

// Prints each failure to standard error, and returns the exit code.
int gate_result(const std::vector<std::string>& failures);

// The gate of `analyze`: no device may idle for more than `limit`.
std::vector<std::string> idle_failures(const Report& report, double limit);

}  // namespace gapscope
