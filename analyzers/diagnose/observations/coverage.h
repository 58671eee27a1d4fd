#pragma once

#include "collectors/model/interval.h"

namespace gapscope {

// The time within a span that intervals cover, when they come in order of their starts and may overlap.
class Coverage {
 public:
  void add(const Interval& interval, const std::vector<Interval>& span) {
    if (interval.end <= reached_) return;
    total_ += covered(span, {std::max(interval.start, reached_), interval.end});
    reached_ = interval.end;
  }

  Ns total() const { return total_; }

 private:
  Ns reached_ = -kForever;
  Ns total_ = 0;
};

}  // namespace gapscope
