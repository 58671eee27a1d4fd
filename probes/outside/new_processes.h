#pragma once

#include <cstdint>
#include <mutex>
#include <utility>
#include <vector>

namespace gapscope::outside {

// Hands the processes that begin, or run a new program, from one thread to another.
class NewProcesses {
 public:
  void add(uint32_t pid) {
    const std::lock_guard lock(mutex_);
    pids_.push_back(pid);
  }

  std::vector<uint32_t> take() {
    const std::lock_guard lock(mutex_);
    return std::exchange(pids_, {});
  }

 private:
  std::mutex mutex_;
  std::vector<uint32_t> pids_;
};

}  // namespace gapscope::outside
