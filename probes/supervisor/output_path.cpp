#include "probes/supervisor/output_path.h"

#include <fmt/core.h>

#include "probes/outside/descriptor.h"

namespace gapscope::supervisor {

namespace fs = std::filesystem;

fs::path with_rank(fs::path file, std::optional<int64_t> rank) {
  if (rank) file.replace_filename(fmt::format("{}.rank{}{}", file.stem().string(), *rank, file.extension().string()));
  return file;
}

fs::path claim_output_path(const std::optional<std::string>& asked, const std::string& program,
                           std::optional<int64_t> rank) {
  std::error_code said_later;
  if (asked && !asked->ends_with('/') && !fs::is_directory(*asked, said_later)) return with_rank(*asked, rank);
  if (asked) fs::create_directories(*asked, said_later);
  const fs::path stem = fs::path(asked.value_or("")) / fs::path(program).filename();
  for (int number = 1;; ++number) {
    fs::path file =
        with_rank(fmt::format("{}{}.gapscope", stem.string(), number > 1 ? fmt::format("-{}", number) : ""), rank);
    const outside::Descriptor made(open(file.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
    if (made || errno != EEXIST) return file;
  }
}

}  // namespace gapscope::supervisor
