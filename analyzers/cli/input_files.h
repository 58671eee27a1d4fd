#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace gapscope {

using Files = std::vector<std::filesystem::path>;

// The operands, with each folder replaced by the traces and reports directly in it. Throws FileError if it has none.
Files files_named(const std::vector<std::string>& operands);

bool is_saved_report(const std::filesystem::path& file);

}  // namespace gapscope
