#include "analyzers/diagnose/ranks/waits.h"

#include <cmath>

#include "analyzers/report/words/quantities.h"

namespace gapscope::ranks {
namespace {

std::vector<int64_t> binned(std::vector<Interval> stretches, const Interval& whole, Ns width) {
  stretches = merged(std::move(stretches));
  std::vector<int64_t> bins;
  if (covered(stretches, whole) == 0) return bins;
  for (Ns start = whole.start; start < whole.end; start += width) {
    const Interval bin = intersect({start, start + width}, whole);
    bins.push_back(std::lround(std::ceil(Overview::kWhole * share_of(covered(stretches, bin), bin.length()))));
  }
  return bins;
}

}  // namespace

void add_waits(const Job& job, const Lateness& lateness, std::vector<DeviceSummary>& devices) {
  std::vector<CollectiveWaits> all(job.members.size());
  std::vector<std::vector<Interval>> late(job.members.size());
  for (const Delay& delay : lateness.delays) {
    ++all[delay.culprit].came_late;
    all[delay.culprit].caused_ns += delay.waited;
    late[delay.culprit].push_back({delay.arrival - delay.typical, delay.arrival});
  }
  for (size_t i = 0; i < all.size(); ++i) {
    const DeviceSummary& own = *job.members[i].device;
    const Interval whole = intersect({own.start_ns, own.end_ns}, kAllTime);
    const auto bins = static_cast<Ns>(std::max(own.overview.idle.size(), kFewestBins));
    CollectiveWaits& waits = all[i];
    waits.waited_ns = lateness.waited[i];
    waits.bin_ns = std::max<Ns>(1, (whole.length() + bins - 1) / bins);
    waits.waiting = binned(lateness.waits[i], whole, waits.bin_ns);
    waits.late = binned(std::move(late[i]), whole, waits.bin_ns);
    devices[i].collective_waits = lateness.delays.empty() ? std::nullopt : std::optional(std::move(waits));
  }
}

}  // namespace gapscope::ranks
