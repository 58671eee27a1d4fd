// Which of this machine's processes use a GPU, and how they belong together.
#pragma once

#include "probes/format/job_place.h"
#include "probes/outside/exported_symbols.h"

namespace gapscope::outside {

// A forked worker has its parent's descriptors and mappings, but not the driver's threads.
bool uses_gpu(uint32_t pid);

// From the variables as they are now, since many programs set their rank themselves.
std::optional<rec::JobPlace> place_in_job(uint32_t pid, ExportedSymbols& symbols);

// This user's, each as the processes that the rest descend from. Ranks are one job, whoever started them.
std::vector<std::vector<uint32_t>> gpu_jobs();

}  // namespace gapscope::outside
