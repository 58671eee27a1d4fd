#include "probes/supervisor/output_path.h"

#include <fmt/core.h>

namespace gapscope::supervisor {

namespace fs = std::filesystem;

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
