#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace gapscope::supervisor {

// Where the recording goes. `asked` may be a file or a folder; with neither, a name is made from the program's, and
// it is one that no file has. A rank is put into the name, so that all ranks can be given the same option.
std::filesystem::path output_path(const std::optional<std::string>& asked, const std::string& program,
                                  std::optional<int64_t> rank);

}  // namespace gapscope::supervisor
