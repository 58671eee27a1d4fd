#pragma once

#include <filesystem>

namespace gapscope {

// ~/.cache/gapscope, for its owner alone: exports of nsys hold the recorded environment. Throws FileError.
std::filesystem::path cache_folder();

}  // namespace gapscope
