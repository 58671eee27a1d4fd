#include "analyzers/cli/recording_output.h"

#include <fmt/core.h>
#include <sys/file.h>

#include <cstring>
#include <fstream>

#include "collectors/recording/recording.h"
#include "collectors/support/error.h"

namespace gapscope {

outside::Descriptor create_recording(const supervisor::Settings& settings) {
  namespace fs = std::filesystem;
  const fs::path& file = settings.output;
  std::error_code error;
  if (fs::is_regular_file(file, error) && !fs::is_empty(file, error)) {
    std::string head(32, '\0');
    std::ifstream(file, std::ios::binary).read(head.data(), std::ssize(head));
    if (!is_recording(head)) throw FileError(file, "exists and is not a recording; name another output file");
  }
  outside::Descriptor created(open(file.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666));
  if (created && !fs::is_regular_file(file, error)) return created;
  // Some cluster file systems have no locks, and fail in another way.
  if (created && flock(created.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    throw FileError(file, "is being written by another gapscope record; name another output file");
  if (created && ftruncate(created.get(), 0) == 0) return created;
  const bool disk_full = errno == ENOSPC || errno == EDQUOT;
  const std::string why = std::string("cannot be written: ") + std::strerror(errno);
  if (!disk_full) throw FileError(file, why);
  settings.tell(fmt::format("Recording is not possible: {} {}. The program is not affected.", file.string(), why));
  return outside::Descriptor();
}

}  // namespace gapscope
