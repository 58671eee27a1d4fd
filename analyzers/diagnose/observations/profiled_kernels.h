// Matches the kernels of an --ncu file with those of the trace.
#pragma once

#include "collectors/model/trace.h"
#include "collectors/ncu/kernel_profile.h"

namespace gapscope {

// The first profile of the kernel, or none.
const KernelProfile* profile_of(const std::vector<KernelProfile>& profiles, std::string_view kernel);

// Throws UserError if there are profiles, and none is of a kernel of this trace.
void require_profiled_kernel(const Trace& trace, const std::vector<KernelProfile>& profiles);

}  // namespace gapscope
