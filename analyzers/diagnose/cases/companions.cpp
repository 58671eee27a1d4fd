#include "analyzers/diagnose/cases/companions.h"

#include "analyzers/diagnose/cases/together.h"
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

std::vector<Interval> around_long_gaps(const Case& found, const Setting& setting) {
  constexpr double kLongShare = 0.2;  // of its usual stall
  return surroundings_of(*found.tally, static_cast<Ns>(kLongShare * found.figures.stalls.median_ns), setting.devices);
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
    auto around = around_long_gaps(leader, setting);
    Ns lost = leader.tally->lost;
    std::erase_if(faults, [&](const Case* other) {
      if (!have_one_cadence(leader.figures, other->figures) ||
          share_within(*other->tally, around, setting.devices) < kStrikesWith)
        return false;
      leader.companions.push_back(other->tally);
      lost += other->tally->lost;
      std::ranges::copy(around_long_gaps(*other, setting), std::back_inserter(around));
      around = merged(std::move(around));
      return true;
    });
    leader.gain_with_companions = share_of(lost, setting.summary.steady_span_ns() - lost);
  }
}

}  // namespace gapscope
