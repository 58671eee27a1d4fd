#pragma once

#include <vector>

#include "analyzers/diagnose/blame/slice.h"
#include "collectors/model/trace.h"

namespace gapscope {

// Processes that live only while the program waits for them, as under system() or subprocess.run().
class Children {
 public:
  explicit Children(const Trace& trace);

  // Renames the waits and sleeps of one gap that such a process fills.
  void weigh(const Interval& gap, std::vector<Slice>& slices) const;

 private:
  struct Life : Interval {
    ThreadId main = ThreadId::kNone;
  };

  const Life* longest_during(const Slice& slice, Ns latest_end) const;

  const Trace& trace_;
  std::vector<Life> lives_;  // by start
};

}  // namespace gapscope
