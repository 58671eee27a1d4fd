// Where a thread may run.
#pragma once

#include <vector>

namespace gapscope::machine {

std::vector<int> allowed_cpus();

// Confines the calling thread; false if none of the CPUs is open to it.
bool run_on(const std::vector<int>& cpus);

}  // namespace gapscope::machine
