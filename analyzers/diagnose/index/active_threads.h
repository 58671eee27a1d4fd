#pragma once

#include <vector>

#include "analyzers/diagnose/names/names.h"

namespace gapscope {

// Which threads do anything at a given time. Nearly all of a large job's threads sleep through any one gap, so a rule
// that asks only these takes the same time however many there are.
class ActiveThreads {
 public:
  ActiveThreads(const Trace& trace, const Names& names);

  // In order of id: each thread that runs, makes a call, or begins or ends a wait within `window`, and perhaps a few
  // that do so just outside it.
  std::vector<ThreadId> during(const Interval& window) const;

 private:
  struct Run : Interval {
    ThreadId thread = ThreadId::kNone;
  };
  // Runs of like length, by start, so that those which reach a window begin shortly before it.
  struct Shelf {
    Ns longest = 0;
    std::vector<Run> runs;
  };

  std::vector<Shelf> shelves_;
};

}  // namespace gapscope
