#include <cmath>

#include "analyzers/diagnose/breakdown/profile.h"

namespace gapscope {

Overview overview_of(const DeviceGaps& gaps, const std::vector<Tally>& tallies, size_t device, size_t most_bins) {
  Overview overview;
  if (gaps.span.empty() || most_bins == 0) return overview;
  const Interval whole{gaps.span.front().start, gaps.span.back().end};
  const auto parts_of = [](Ns length, Ns part) { return (length + part - 1) / part; };
  const Ns width = overview.bin_ns = std::max<Ns>(1, parts_of(whole.length(), static_cast<Ns>(most_bins)));
  const auto bins = static_cast<size_t>(parts_of(whole.length(), width));
  const auto spread = [&](const Interval& when, double weight, std::vector<double>& into) {
    for (Ns bin = (when.start - whole.start) / width; whole.start + bin * width < when.end; ++bin) {
      into[bin] += weight * overlap(when, {whole.start + bin * width, whole.start + (bin + 1) * width});
    }
  };

  std::vector<double> counted(bins);
  std::vector<double> idle(bins);
  for (const Interval& piece : gaps.span) spread(piece, 1, counted);
  for (const Gap& gap : gaps.gaps) spread(gap, 1, idle);
  for (size_t bin = 0; bin < bins; ++bin) {
    overview.idle.push_back(counted[bin] > 0 ? std::lround(std::ceil(Overview::kWhole * idle[bin] / counted[bin]))
                                             : Overview::kNone);
  }

  std::map<Cause, std::vector<double>> by_cause;
  for (const Tally& tally : tallies) {
    std::vector<double>& lost = by_cause.try_emplace(tally.cause, bins).first->second;
    for (const Tally::Share& share : shares_on(tally, device)) {
      const Gap& gap = gaps.gaps[share.gap];
      spread(gap, static_cast<double>(share.lost) / gap.length(), lost);
    }
  }
  overview.cause.assign(bins, Overview::kNone);
  std::vector<double> largest(bins);
  for (const auto& [cause, lost] : by_cause) {
    for (size_t bin = 0; bin < bins; ++bin) {
      if (lost[bin] <= largest[bin]) continue;
      largest[bin] = lost[bin];
      overview.cause[bin] = std::ssize(overview.causes);
    }
    overview.causes.emplace_back(id_of(cause));
  }
  return overview;
}

}  // namespace gapscope
