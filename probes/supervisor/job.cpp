#include "probes/supervisor/job.h"

#include <cstdlib>

#include "probes/machine/kernel_files.h"

namespace gapscope::supervisor {
namespace {

constexpr const char* kKeptVariables[] = {"CUDA_LAUNCH_BLOCKING", "CUDA_MODULE_LOADING",
                                          "CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_MAX_CONNECTIONS",
                                          "CUDA_CACHE_DISABLE",   "CUDA_FORCE_PTX_JIT",
                                          "OMP_NUM_THREADS",      "PYTORCH_CUDA_ALLOC_CONF",
                                          "PYTORCH_ALLOC_CONF",   "PYTORCH_NO_CUDA_MEMORY_CACHING",
                                          "DOTNET_gcServer",      "DOTNET_gcConcurrent"};

struct Launcher {
  const char* rank;
  const char* size;
  const char* sign;  // is set if the rank is this process's own
};

// The innermost first. Slurm gives a batch script a rank too, but no step.
constexpr Launcher kLaunchers[] = {
    {"RANK", "WORLD_SIZE", "RANK"},
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK"},
    {"PMIX_RANK", "SLURM_STEP_NUM_TASKS", "PMIX_RANK"},
    {"PMI_RANK", "PMI_SIZE", "PMI_RANK"},
    {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_STEP_ID"},
};

std::optional<int64_t> count_in(const char* variable) {
  const char* value = std::getenv(variable);
  const auto number = machine::leading_integer(value != nullptr ? value : "");
  return number >= 0 ? number : std::nullopt;
}

const Launcher* launcher_of_job() {
  for (const Launcher& launcher : kLaunchers) {
    if (std::getenv(launcher.sign) != nullptr && count_in(launcher.rank)) return &launcher;
  }
  return nullptr;
}

}  // namespace

std::optional<int64_t> job_rank() {
  const Launcher* launcher = launcher_of_job();
  return launcher != nullptr ? count_in(launcher->rank) : std::nullopt;
}

machine::Facts job_facts() {
  machine::Facts facts;
  for (const char* name : kKeptVariables) {
    if (const char* value = std::getenv(name)) facts[std::string("env_") + name] = std::string(value);
  }
  if (const Launcher* launcher = launcher_of_job()) {
    facts["rank"] = *count_in(launcher->rank);
    if (const auto size = count_in(launcher->size)) facts["world_size"] = *size;
  }
  return facts;
}

}  // namespace gapscope::supervisor
