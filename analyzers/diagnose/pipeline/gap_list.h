#pragma once

#include "analyzers/diagnose/findings/tally.h"
#include "analyzers/report/report.h"

namespace gapscope {

// The gaps that a report lists one by one, numbered from 1 in order of time.
class GapList {
 public:
  // `tallies` are those of the report's findings, in the same order.
  GapList(const IndexedTrace& index, const std::vector<DeviceGaps>& devices, const std::vector<Tally>& tallies,
          Ns min_gap, size_t most_gaps, unsigned jobs);

  const std::vector<ListedGap>& gaps() const { return listed_; }

  // For the gaps with these numbers, and for `longest` more. Throws UserError if there is no such gap.
  std::vector<GapStory> stories(std::vector<int64_t> numbers, size_t longest) const;

 private:
  struct Place {
    const Device* device;
    const Gap* gap;
    bool warm_up;
  };

  // With the causes as the findings have them, which may have been renamed in the light of all gaps.
  std::vector<Slice> slices_of(const Place& place, std::map<int64_t, Ns>* by_finding = nullptr) const;

  const IndexedTrace& index_;
  const std::vector<Tally>& tallies_;
  std::map<TallyKey, int64_t> finding_of_;
  std::vector<Place> places_;
  std::vector<ListedGap> listed_;
};

}  // namespace gapscope
