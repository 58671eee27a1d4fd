#pragma once

#include "analyzers/diagnose/cases/tallying.h"
#include "analyzers/report/report.h"

namespace gapscope {

// The gaps that a report lists one by one, numbered from 1 in order of time.
class GapList {
 public:
  GapList(const std::vector<DeviceGaps>& devices, Ns min_gap, size_t most_gaps);

  // Those whose parts stories() will need, sorted. Throws UserError if there is no gap of one of the numbers.
  std::vector<GapPlace> to_tell(const std::vector<int64_t>& numbers, size_t longest) const;

  // `tallies` are those of the report's findings, in the same order.
  std::vector<ListedGap> gaps(const std::vector<Tally>& tallies) const;

  // For the gaps with these numbers, and for `longest` more. The report has its gaps and its findings.
  std::vector<GapStory> stories(const IndexedTrace& index, const Blamed& blamed, const Report& report,
                                const std::vector<int64_t>& numbers, size_t longest) const;

 private:
  const Gap& gap_at(const GapPlace& place) const { return devices_[place.first].gaps[place.second]; }

  const std::vector<DeviceGaps>& devices_;
  std::vector<GapPlace> places_;
};

}  // namespace gapscope
