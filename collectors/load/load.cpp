#include "collectors/load/load.h"

#include <cerrno>
#include <cstring>
#include <fstream>
#include <string_view>

#include "collectors/support/error.h"

namespace gapscope {
namespace {

namespace fs = std::filesystem;

std::string first_bytes(const fs::path& file) {
  std::error_code error;
  const auto status = fs::status(file, error);
  if (error) throw FileError(file, status.type() == fs::file_type::not_found ? "no such file" : error.message());
  if (fs::is_directory(status)) throw FileError(file, "is a folder, not a trace");
  if (!fs::is_regular_file(status)) throw FileError(file, "is a pipe or device; save the trace to a file first");
  std::ifstream stream(file, std::ios::binary);
  if (!stream) throw FileError(file, std::strerror(errno));
  std::string head(512, '\0');
  head.resize(stream.read(head.data(), std::ssize(head)).gcount());
  if (head.empty()) throw FileError(file, "is empty");
  return head;
}

}  // namespace

Trace load_trace(const fs::path& file, const LoadOptions& options) {
  const std::string head = first_bytes(file);
  (void)options;
  throw FileError(file, "is not a trace that gapscope reads");
}

}  // namespace gapscope
