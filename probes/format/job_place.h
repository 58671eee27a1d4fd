// A process's place in a distributed job, as its launcher's variables give it.
#pragma once

#include <charconv>
#include <cstdint>
#include <cstring>
#include <optional>

namespace gapscope::rec {

struct JobPlace {
  uint32_t rank = 0;
  uint32_t world_size = 0;  // 0 if not known
};

// `variable` is like getenv.
std::optional<JobPlace> job_place(const auto& variable) {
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
  const auto count_in = [&](const char* name) -> std::optional<uint32_t> {
    const char* text = variable(name);
    uint32_t count = 0;
    if (text == nullptr || std::from_chars(text, text + std::strlen(text), count).ec != std::errc())
      return std::nullopt;
    return count;
  };
  for (const Launcher& launcher : kLaunchers) {
    if (const auto rank = count_in(launcher.rank); rank && variable(launcher.sign) != nullptr)
      return JobPlace{*rank, count_in(launcher.size).value_or(0)};
  }
  return std::nullopt;
}

}  // namespace gapscope::rec
