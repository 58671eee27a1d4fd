// Fills a report's StepProfile and Overview. Both are linear in the trace and bounded in size.
#pragma once

#include "analyzers/diagnose/breakdown/phases.h"
#include "analyzers/diagnose/steps/steps.h"
#include "analyzers/report/report.h"

namespace gapscope {

// `device` is the place of `gaps` in the list that the tallies were made from. `starts` are those of the steps on the
// GPU.
StepProfile profile_steps(const Trace& trace, const DeviceGaps& gaps, const Steps& steps, std::vector<Ns> starts,
                          const Phases& phases, const std::vector<Tally>& tallies, size_t device);

Overview overview_of(const DeviceGaps& gaps, const std::vector<Tally>& tallies, size_t device, size_t most_bins);

// Gives the overviews `most` pieces of work between them: all there is, or else what lies around the report's stories
// and worst stalls.
void add_work_to_overviews(const Trace& trace, const std::vector<DeviceGaps>& devices, size_t most, Report& report);

// A tally's shares of one device's gaps, in order of time.
inline std::span<const Tally::Share> shares_on(const Tally& tally, size_t device) {
  const auto end_of = [&](size_t devices) {
    return std::partition_point(tally.shares.begin(), tally.shares.end(),
                                [&](const Tally::Share& share) { return share.device < devices; });
  };
  return {end_of(device), end_of(device + 1)};
}

}  // namespace gapscope
