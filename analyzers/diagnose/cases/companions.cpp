#include "analyzers/diagnose/cases/companions.h"

#include "analyzers/report/words/quantities.h"

namespace gapscope {
namespace {

bool have_one_cadence(const Finding& a, const Finding& b) {
  if (!a.cadence || !b.cadence || a.cadence->tick_ns || b.cadence->tick_ns) return false;
  if (a.cadence->every_steps && b.cadence->every_steps)
    return a.cadence->every_steps == b.cadence->every_steps && a.cadence->every_steps != 1;
  const Ns period = a.cadence->period_ns.value_or(0);
  return std::abs(period - b.cadence->period_ns.value_or(0)) * 50 < period;
}

// Its long gaps, with as long again on either side.
std::vector<Interval> surroundings_of(const Tally& tally, const Finding& finding,
                                      const std::vector<DeviceGaps>& devices) {
  std::vector<Interval> around;
  for (const Tally::Share& share : tally.shares) {
    if (share.lost * 5 < finding.stalls.median_ns) continue;
    const Gap& gap = devices[share.device].gaps[share.gap];
    around.push_back({gap.start - gap.length(), gap.end + gap.length()});
  }
  return merged(std::move(around));
}

bool lies_in(const Tally& tally, const std::vector<Interval>& around, const std::vector<DeviceGaps>& devices) {
  Ns inside = 0;
  for (const Tally::Share& share : tally.shares)
    inside += covered(around, devices[share.device].gaps[share.gap]) > 0 ? share.lost : 0;
  return inside * 3 >= tally.lost * 2;
}

}  // namespace

void find_companions(std::vector<Case>& cases, const Setting& setting) {
  std::vector<Case*> faults;
  for (Case& one : cases) {
    if (one.figures.expected_gain && one.matters) faults.push_back(&one);
  }
  while (faults.size() > 1) {
    Case& leader = *faults.front();
    faults.erase(faults.begin());
    if (!leader.figures.cadence) continue;
    auto around = surroundings_of(*leader.tally, leader.figures, setting.devices);
    Ns lost = leader.tally->lost;
    std::erase_if(faults, [&](const Case* other) {
      if (!have_one_cadence(leader.figures, other->figures) || !lies_in(*other->tally, around, setting.devices))
        return false;
      leader.companions.push_back(other->tally);
      lost += other->tally->lost;
      std::ranges::copy(surroundings_of(*other->tally, other->figures, setting.devices), std::back_inserter(around));
      around = merged(std::move(around));
      return true;
    });
    leader.gain_with_companions = share_of(lost, setting.summary.steady_span_ns() - lost);
  }
}

}  // namespace gapscope
