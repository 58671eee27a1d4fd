#include "analyzers/diagnose/breakdown/worst_stall.h"

#include "analyzers/diagnose/breakdown/profile.h"
#include "analyzers/diagnose/cases/rhythm.h"

namespace gapscope {
namespace {

using Shares = std::span<const Tally::Share>;

std::vector<Tally::Share> long_ones(Shares shares) {
  std::vector<Ns> losses;
  losses.reserve(shares.size());
  for (const Tally::Share& share : shares) losses.push_back(share.lost);
  const Ns threshold = long_loss_threshold(losses);
  std::vector<Tally::Share> kept;
  std::ranges::copy_if(shares, std::back_inserter(kept), [&](const auto& share) { return share.lost >= threshold; });
  return kept;
}

// A burst is a run of neighbouring long gaps, and its size is their sum to the nanosecond.
Shares burst_of_size(Shares shares, Ns size) {
  Ns sum = 0;
  for (size_t first = 0, last = 0; last < shares.size(); ++last) {
    for (sum += shares[last].lost; sum > size; ++first) sum -= shares[first].lost;
    if (sum == size) return shares.subspan(first, last + 1 - first);
  }
  return {};
}

}  // namespace

std::optional<WorstStall> worst_stall_of(const Case& found) {
  const StallSizes& sizes = found.figures.stalls;
  const bool bursts = sizes.gap_count > sizes.count;
  const Shares all = shares_on(*found.tally, found.tally->main_device());
  const std::vector<Tally::Share> long_shares = bursts ? long_ones(all) : std::vector<Tally::Share>();
  const Shares stall = bursts ? burst_of_size(long_shares, sizes.worst_ns)
                              : Shares(std::ranges::max_element(all, {}, &Tally::Share::lost), 1);
  if (stall.empty()) return std::nullopt;
  const auto& gaps = found.device->gaps;
  const Gap& main = gaps[std::ranges::max_element(stall, {}, &Tally::Share::lost)->gap];
  return WorstStall{found.device->device->id,
                    gaps[stall.front().gap].start,
                    gaps[stall.back().gap].end,
                    std::ssize(stall),
                    main.start,
                    main.end};
}

}  // namespace gapscope
