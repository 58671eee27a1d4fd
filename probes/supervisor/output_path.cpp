#include "probes/supervisor/output_path.h"

#include <fmt/core.h>

#include "probes/machine/kernel_files.h"

namespace gapscope::supervisor {

namespace fs = std::filesystem;

std::optional<int64_t> job_rank() {
  // The innermost launcher first. Slurm gives a batch script a rank too, but no step.
  for (const char* name : {"RANK", "OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "SLURM_PROCID"}) {
    const char* value = std::getenv(name);
    if (value == nullptr || (name == std::string_view("SLURM_PROCID") && std::getenv("SLURM_STEP_ID") == nullptr))
      continue;
    if (const auto rank = machine::leading_integer(value); rank && *rank >= 0) return rank;
  }
  return std::nullopt;
}

fs::path output_path(const std::optional<std::string>& asked, const std::string& program, std::optional<int64_t> rank) {
  const std::string rank_part = rank ? fmt::format(".rank{}", *rank) : "";
  std::error_code unreadable;
  if (asked && !asked->ends_with('/') && !fs::is_directory(*asked, unreadable)) {
    fs::path file = *asked;
    return file.replace_filename(file.stem().string() + rank_part + file.extension().string());
  }
  const fs::path stem = fs::path(asked.value_or("")) / fs::path(program).filename();
  for (int number = 1;; ++number) {
    fs::path file =
        fmt::format("{}{}{}.gapscope", stem.string(), number > 1 ? fmt::format("-{}", number) : "", rank_part);
    if (!fs::exists(file, unreadable)) return file;
  }
}

}  // namespace gapscope::supervisor
