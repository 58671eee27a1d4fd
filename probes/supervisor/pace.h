#pragma once

#include <deque>
#include <limits>

namespace gapscope::supervisor {

// A job's launches a second, against its own past. While each step makes the same launches, that is its throughput.
class Pace {
 public:
  void add_second(double launches);

  // It stays so until it recovers, or is explained.
  bool has_slowed() const { return slowed_below_ > 0; }

  // From now on, only a further fall counts.
  void mark_explained();

  double recent() const { return mean_before(seconds_.size()); }
  double usual() const { return usual_; }

 private:
  double mean_before(size_t end) const;

  std::deque<double> seconds_;
  double usual_ = 0;
  double slowed_below_ = 0;
  double explained_ = std::numeric_limits<double>::infinity();
};

}  // namespace gapscope::supervisor
