#include "collectors/model/interval.h"

namespace gapscope {

std::vector<Interval> merged(std::vector<Interval> intervals) {
  sort_nearly_sorted(intervals.begin(), intervals.end(),
                     [](const auto& a, const auto& b) { return a.start < b.start; });
  size_t kept = 0;
  for (const Interval next : intervals) {
    if (next.empty()) continue;
    if (kept > 0 && next.start <= intervals[kept - 1].end) {
      intervals[kept - 1].end = std::max(intervals[kept - 1].end, next.end);
    } else {
      intervals[kept++] = next;
    }
  }
  intervals.resize(kept);
  return intervals;
}

std::vector<Interval> subtract(const std::vector<Interval>& from, const std::vector<Interval>& holes) {
  std::vector<Interval> rest;
  for (Interval piece : from) {
    for (const Interval& hole : overlapping(holes, piece)) {
      if (hole.start > piece.start) rest.push_back({piece.start, hole.start});
      piece.start = hole.end;
    }
    if (!piece.empty()) rest.push_back(piece);
  }
  return rest;
}

}  // namespace gapscope
