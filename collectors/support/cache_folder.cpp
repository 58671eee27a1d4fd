#include "collectors/support/cache_folder.h"

#include <cstdlib>

#include "collectors/support/error.h"

namespace gapscope {

namespace fs = std::filesystem;

fs::path cache_folder() {
  const char* cache = std::getenv("XDG_CACHE_HOME");
  const char* home = std::getenv("HOME");
  const bool has_cache = cache != nullptr && *cache != 0;
  const fs::path folder =
      (has_cache ? fs::path(cache) : fs::path(home != nullptr ? home : "/") / ".cache") / "gapscope";
  std::error_code error;
  fs::create_directories(folder, error);
  if (!error) fs::permissions(folder, fs::perms::owner_all, error);
  if (error)
    throw FileError(folder, "cannot be made: " + error.message() + "; set XDG_CACHE_HOME to a writable folder");
  return fs::absolute(folder);
}

}  // namespace gapscope
