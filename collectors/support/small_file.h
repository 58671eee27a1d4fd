#pragma once

#include <filesystem>
#include <string>

namespace gapscope {

// All of a file or pipe. Throws FileError if it is unreadable, empty, or longer than `max_bytes`.
std::string read_small_file(const std::filesystem::path& file, size_t max_bytes);

}  // namespace gapscope
