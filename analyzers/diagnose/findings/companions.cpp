#include "analyzers/diagnose/findings/companions.h"

#include <fmt/core.h>

#include "analyzers/report/phrases.h"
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

void link_companions(const std::vector<Tally>& tallies, const std::vector<DeviceGaps>& devices, Report& report) {
  std::vector<size_t> faults;
  for (size_t i = 0; i < tallies.size(); ++i) {
    if (report.findings[i].expected_gain && is_worth_detail(report.findings[i], report)) faults.push_back(i);
  }
  while (faults.size() > 1) {
    const size_t first = faults.front();
    faults.erase(faults.begin());
    Finding& leader = report.findings[first];
    if (!leader.cadence) continue;
    auto around = surroundings_of(tallies[first], leader, devices);
    std::vector<std::string> companions;
    Ns lost = leader.lost_ns;
    std::erase_if(faults, [&](size_t i) {
      const Finding& other = report.findings[i];
      if (!have_one_cadence(leader, other) || !lies_in(tallies[i], around, devices)) return false;
      companions.push_back(fmt::format("{} of {}", duration_text(other.lost_ns), other.cause));
      lost += other.lost_ns;
      std::ranges::copy(surroundings_of(tallies[i], other, devices), std::back_inserter(around));
      around = merged(std::move(around));
      return true;
    });
    if (companions.empty()) continue;
    leader.evidence.insert(
        leader.evidence.begin() + 1,
        fmt::format("These stalls come with {}; being rid of all of it gives {}.", list_text(companions),
                    gain_text(share_of(lost, report.steady_span_ns() - lost))));
  }
}

}  // namespace gapscope
