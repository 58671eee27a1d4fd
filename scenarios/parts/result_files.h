#pragma once

#include <cstdio>
#include <string>
#include <vector>

namespace gapscope::scenario {

// A series of files in a new folder, which goes with this object. They are written through a buffer as large as a
// file, as programs do to make writes cheap: the cost then falls due when the file is closed.
class ResultFiles {
 public:
  // An empty `parent` means the temporary folder. With `sync`, closing waits for the disk.
  ResultFiles(const std::string& parent, size_t buffer_bytes, bool sync);
  ResultFiles(const ResultFiles&) = delete;
  ResultFiles& operator=(const ResultFiles&) = delete;
  ~ResultFiles();

  void append(const void* data, size_t bytes);
  size_t bytes_in_file() const { return bytes_in_file_; }

  // Closes this file and opens the next.
  void rotate_file();

  // Removes the closed files, so that a long run does not fill the disk.
  void discard_closed();
  size_t bytes_discarded() const { return bytes_discarded_; }

 private:
  std::string path_of(size_t number) const;
  void open_file();

  std::string folder_;
  std::vector<char> buffer_;
  bool sync_;
  std::FILE* file_ = nullptr;
  size_t closed_ = 0;
  size_t discarded_ = 0;
  size_t bytes_in_file_ = 0;
  size_t bytes_discarded_ = 0;
};

}  // namespace gapscope::scenario
