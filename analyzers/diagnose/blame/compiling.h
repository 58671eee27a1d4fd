#pragma once

#include <map>
#include <vector>

#include "analyzers/diagnose/blame/range_index.h"
#include "analyzers/diagnose/blame/slice.h"
#include "analyzers/diagnose/names/names.h"

namespace gapscope {

// A framework's compiler computes, writes files, waits for its helpers and times trial kernels. That is one cause.
class Compiling {
 public:
  Compiling(const Trace& trace, const Names& names, const RangeIndex& ranges);

  // Renames the slices of one gap that are part of a compilation.
  void weigh(const Interval& gap, std::vector<Slice>& slices) const;

 private:
  struct Compilation : Interval {
    Hop owner;  // the thread that asked for it, in the outermost range
  };

  void weigh_ranges(Slice& slice) const;
  void weigh_cache_use(const Interval& gap, std::vector<Slice>& slices) const;

  std::map<ThreadId, std::vector<Compilation>> by_thread_;  // those that each thread has a range within
  std::map<ThreadId, std::vector<Interval>> cache_uses_;
  std::vector<Interval> all_cache_uses_;
};

}  // namespace gapscope
