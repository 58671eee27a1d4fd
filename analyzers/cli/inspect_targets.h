#pragma once

#include "analyzers/cli/options.h"

namespace gapscope {

// The processes that the user names, or else those of their GPU job. With `all_jobs`, several jobs count as one, and
// there may be none. Throws UserError.
std::vector<uint32_t> inspect_targets(const CommandOptions& options, bool all_jobs);

}  // namespace gapscope
