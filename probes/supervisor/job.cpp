#include "probes/supervisor/job.h"

#include <cstdlib>

#include "probes/format/job_place.h"

namespace gapscope::supervisor {
namespace {

constexpr const char* kKeptVariables[] = {"CUDA_LAUNCH_BLOCKING", "CUDA_MODULE_LOADING",
                                          "CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_MAX_CONNECTIONS",
                                          "CUDA_CACHE_DISABLE",   "CUDA_FORCE_PTX_JIT",
                                          "OMP_NUM_THREADS",      "PYTORCH_CUDA_ALLOC_CONF",
                                          "PYTORCH_ALLOC_CONF",   "PYTORCH_NO_CUDA_MEMORY_CACHING",
                                          "DOTNET_gcServer",      "DOTNET_gcConcurrent"};

}  // namespace

std::optional<int64_t> job_rank() {
  const auto place = rec::own_job_place();
  return place ? std::optional<int64_t>(place->rank) : std::nullopt;
}

machine::Facts job_facts() {
  machine::Facts facts;
  for (const char* name : kKeptVariables) {
    if (const char* value = std::getenv(name)) facts[std::string("env_") + name] = std::string(value);
  }
  if (const auto place = rec::own_job_place()) {
    facts["rank"] = int64_t{place->rank};
    if (place->world_size > 0) facts["world_size"] = int64_t{place->world_size};
  }
  return facts;
}

}  // namespace gapscope::supervisor
