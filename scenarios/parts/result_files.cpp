#include "scenarios/parts/result_files.h"

#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <system_error>
#include <utility>

namespace gapscope::scenario {
namespace {

namespace fs = std::filesystem;

void check_io(bool succeeded, const std::string& folder) {
  if (!succeeded) throw std::system_error(errno, std::generic_category(), "cannot write in " + folder);
}

}  // namespace

ResultFiles::ResultFiles(const std::string& parent, size_t buffer_bytes, bool sync)
    : buffer_(buffer_bytes), sync_(sync) {
  const fs::path place = parent.empty() ? fs::temp_directory_path() : fs::path(parent);
  folder_ = place / "gapscope-results-XXXXXX";
  check_io(mkdtemp(folder_.data()) != nullptr, place);
  open_file();
}

ResultFiles::~ResultFiles() {
  if (file_ != nullptr) std::fclose(file_);
  std::error_code ignored;
  fs::remove_all(folder_, ignored);
}

std::string ResultFiles::path_of(size_t number) const {
  return folder_ + "/results-" + std::to_string(number) + ".bin";
}

void ResultFiles::open_file() {
  file_ = std::fopen(path_of(closed_).c_str(), "wb");
  check_io(file_ != nullptr, folder_);
  std::setvbuf(file_, buffer_.data(), _IOFBF, buffer_.size());
  bytes_in_file_ = 0;
}

void ResultFiles::append(const void* data, size_t bytes) {
  check_io(std::fwrite(data, 1, bytes, file_) == bytes, folder_);
  bytes_in_file_ += bytes;
}

void ResultFiles::rotate_file() {
  if (sync_) check_io(std::fflush(file_) == 0 && fsync(fileno(file_)) == 0, folder_);
  check_io(std::fclose(std::exchange(file_, nullptr)) == 0, folder_);
  ++closed_;
  open_file();
}

void ResultFiles::discard_closed() {
  for (; discarded_ < closed_; ++discarded_) {
    bytes_discarded_ += fs::file_size(path_of(discarded_));
    fs::remove(path_of(discarded_));
  }
}

}  // namespace gapscope::scenario
