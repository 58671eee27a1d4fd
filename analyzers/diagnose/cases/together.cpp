#include "analyzers/diagnose/cases/together.h"

#include "analyzers/report/words/quantities.h"

namespace gapscope {

std::vector<Interval> surroundings_of(const Tally& tally, Ns least, const std::vector<DeviceGaps>& devices) {
  std::vector<Interval> around;
  for (const Tally::Share& share : tally.shares) {
    if (share.lost < least) continue;
    const Gap& gap = devices[share.device].gaps[share.gap];
    around.push_back({gap.start - gap.length(), gap.end + gap.length()});
  }
  return merged(std::move(around));
}

double share_within(const Tally& tally, const std::vector<Interval>& around, const std::vector<DeviceGaps>& devices) {
  Ns inside = 0;
  for (const Tally::Share& share : tally.shares)
    inside += covered(around, devices[share.device].gaps[share.gap]) > 0 ? share.lost : 0;
  return share_of(inside, tally.lost);
}

}  // namespace gapscope
