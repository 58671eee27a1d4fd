#include "collectors/support/scratch_folder.h"

#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "collectors/support/error.h"

namespace gapscope {

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  if (!path_.empty()) std::filesystem::remove_all(path_, ignored);
}

const std::filesystem::path& ScratchFolder::path() {
  if (!path_.empty()) return path_;
  const char* usual = std::getenv("TMPDIR");
  if (parent_.empty()) parent_ = usual != nullptr && *usual != 0 ? usual : "/tmp";
  std::string name = std::filesystem::absolute(parent_) / "gapscope-XXXXXX";
  if (mkdtemp(name.data()) == nullptr)
    throw FileError(parent_,
                    std::string("a temporary folder cannot be created here: ") + std::strerror(errno) + "; set TMPDIR");
  return path_ = name;
}

}  // namespace gapscope
