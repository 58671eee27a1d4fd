#include "analyzers/watch/archive.h"

#include <cstring>
#include <fstream>
#include <sstream>

#include "collectors/support/error.h"

namespace gapscope {

namespace fs = std::filesystem;

fs::path Archive::keep(const std::string& name, const std::string& report, const fs::path& recording) {
  fs::create_directories(folder_);
  std::stringbuf text(report);
  fs::path report_file = add(name + ".json", text, report.size());
  const uint64_t bytes = fs::file_size(recording);
  if (report.size() + bytes > max_bytes_) return report_file;
  return add(name + ".gapscope", *std::ifstream(recording, std::ios::binary).rdbuf(), bytes);
}

fs::path Archive::add(const std::string& name, std::streambuf& content, uint64_t bytes) {
  std::error_code gone_already;
  for (; !kept_.empty() && bytes_ + bytes > max_bytes_; kept_.pop_front()) {
    fs::remove(kept_.front().file, gone_already);
    bytes_ -= kept_.front().bytes;
  }
  fs::path file = folder_ / name;
  std::ofstream out(file, std::ios::binary);
  if (!(out << &content << std::flush) || fs::file_size(file) != bytes) {
    const std::string why = std::strerror(errno);
    fs::remove(file, gone_already);
    throw FileError(file, "cannot be written: " + why);
  }
  kept_.push_back({file, bytes});
  bytes_ += bytes;
  return file;
}

}  // namespace gapscope
