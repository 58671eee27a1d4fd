#include "collectors/support/small_file.h"

#include <fmt/core.h>

#include <cerrno>
#include <cstring>
#include <fstream>

#include "collectors/support/error.h"

namespace gapscope {

std::string read_small_file(const std::filesystem::path& file, size_t max_bytes) {
  std::ifstream stream(file, std::ios::binary);
  std::string content;
  for (char block[1 << 16]; stream && content.size() <= max_bytes;) {
    stream.read(block, sizeof block);
    content.append(block, stream.gcount());
  }
  if (content.size() > max_bytes)
    throw FileError(file, fmt::format("is larger than the limit of {} MiB", max_bytes >> 20));
  if (!stream.eof()) throw FileError(file, std::string("cannot be read: ") + std::strerror(errno));
  if (content.empty()) throw FileError(file, "is empty");
  return content;
}

}  // namespace gapscope
