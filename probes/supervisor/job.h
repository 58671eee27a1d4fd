// What the environment says about the run.
#pragma once

#include <optional>

#include "probes/machine/facts.h"

namespace gapscope::supervisor {

// This process's rank under torchrun, mpirun or srun.
std::optional<int64_t> job_rank();

// `rank` and `world_size`, and as env_NAME the few variables that bear on performance. The rest may hold secrets.
machine::Facts job_facts();

}  // namespace gapscope::supervisor
