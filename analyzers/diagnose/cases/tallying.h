#pragma once

#include <map>
#include <vector>

#include "analyzers/diagnose/blame/tally.h"
#include "analyzers/diagnose/gaps/gaps.h"
#include "analyzers/diagnose/hangs/standstill.h"

namespace gapscope {

// A gap, as indexes into the list of DeviceGaps and into that one's gaps.
using GapPlace = std::pair<uint32_t, uint32_t>;

// A stretch of a gap with one culprit, and the key of the tally that has its time.
struct GapPart : Slice {
  TallyKey key;
};

struct Blamed {
  std::vector<Tally> tallies;
  std::map<GapPlace, std::vector<GapPart>> parts;  // the longest few, in order of time
};

// Blames every gap once. It keeps the parts of those in `to_tell`, which is sorted. The result does not depend on
// `jobs`.
Blamed tally_gaps(const IndexedTrace& index, const std::vector<DeviceGaps>& devices,
                  const std::vector<GapPlace>& to_tell, const Standstill* hang, unsigned jobs);

}  // namespace gapscope
