#pragma once

#include <deque>
#include <filesystem>
#include <string>

namespace gapscope {

// The folder in which a watch keeps reports and their recordings. It deletes its own oldest to stay within a size.
class Archive {
 public:
  // The folder is made only when there is something to keep.
  Archive(std::filesystem::path folder, uint64_t max_bytes) : folder_(std::move(folder)), max_bytes_(max_bytes) {}

  // Returns the recording's new path, or the report's if only that fits. Throws std::exception.
  std::filesystem::path keep(const std::string& name, const std::string& report,
                             const std::filesystem::path& recording);

 private:
  struct Kept {
    std::filesystem::path file;
    uint64_t bytes = 0;
  };

  std::filesystem::path add(const std::string& name, std::streambuf& content, uint64_t bytes);

  std::filesystem::path folder_;
  uint64_t max_bytes_;
  uint64_t bytes_ = 0;
  std::deque<Kept> kept_;
};

}  // namespace gapscope
