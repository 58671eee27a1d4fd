#pragma once

#include <chrono>
#include <string_view>

namespace gapscope {

// One line on standard error that follows long work, and is wiped when the work ends. It appears only on a terminal,
// and only once the work has taken long enough to wonder about.
class Progress {
 public:
  Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  // `done` is negative where the length of the work is not known.
  void operator()(std::string_view what, double done);

 private:
  bool enabled_;
  bool shown_ = false;
  std::chrono::steady_clock::time_point next_update_;
};

}  // namespace gapscope
