#pragma once

#include <filesystem>

namespace gapscope {

// Where the recorder's libraries and the probe's GPU half lie. It is found from the running program, so that the
// installed tree can move.
inline std::filesystem::path library_folder() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() / "lib/gapscope";
}

}  // namespace gapscope
