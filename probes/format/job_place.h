// A process's place in a distributed job, as its launcher's variables give it.
#pragma once

#include <unistd.h>

#include <charconv>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <optional>
#include <string>

namespace gapscope::rec {

struct JobPlace {
  uint32_t rank = 0;
  uint32_t world_size = 0;  // 0 if not known
};

// How many of the process and its ancestors, in a row, were started with this "NAME=value".
inline int generations_with(uint32_t pid, const std::string& setting) {
  for (int generations = 0;; ++generations) {
    const std::string folder = "/proc/" + std::to_string(pid);
    std::ifstream variables(folder + "/environ");
    std::string text;
    while (std::getline(variables, text, '\0') && text != setting) {
    }
    if (text != setting) return generations;
    std::getline(std::ifstream(folder + "/stat"), text, '\0');
    if (std::sscanf(text.c_str() + text.rfind(')') + 1, " %*c %u", &pid) != 1) return generations;
  }
}

// `variable` is like getenv, for the process with this pid.
std::optional<JobPlace> job_place(uint32_t pid, const auto& variable) {
  struct Launcher {
    const char* rank;
    const char* size;
    const char* sign;  // is set if the rank is this process's own
  };
  // Slurm gives a batch script a rank too, but no step. Any other RANK is last, since srun and mpirun pass on one that
  // they have merely inherited.
  constexpr Launcher kLaunchers[] = {
      {"RANK", "WORLD_SIZE", "TORCHELASTIC_RUN_ID"},
      {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_RANK"},
      {"PMIX_RANK", "SLURM_STEP_NUM_TASKS", "PMIX_RANK"},
      {"PMI_RANK", "PMI_SIZE", "PMI_RANK"},
      {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_STEP_ID"},
      {"RANK", "WORLD_SIZE", "RANK"},
  };
  const auto count_in = [&](const char* name) -> std::optional<uint32_t> {
    const char* text = variable(name);
    uint32_t count = 0;
    if (text == nullptr || std::from_chars(text, text + std::strlen(text), count).ec != std::errc())
      return std::nullopt;
    return count;
  };
  // The launcher that is nearest to the process decides.
  std::optional<JobPlace> place;
  int nearest = INT32_MAX;
  for (const Launcher& launcher : kLaunchers) {
    const auto rank = count_in(launcher.rank);
    if (!rank || variable(launcher.sign) == nullptr) continue;
    const int distance = generations_with(pid, std::string(launcher.rank) + '=' + variable(launcher.rank));
    if (distance < nearest) place = JobPlace{*rank, count_in(launcher.size).value_or(0)};
    nearest = std::min(nearest, distance);
  }
  return place;
}

inline std::optional<JobPlace> own_job_place() { return job_place(static_cast<uint32_t>(getpid()), std::getenv); }

}  // namespace gapscope::rec
