#include "analyzers/diagnose/cases/tallying.h"

#include <utility>

#include "analyzers/diagnose/passes/passes.h"
#include "collectors/support/large_arrays.h"
#include "collectors/support/parallel.h"

namespace gapscope {
namespace {

constexpr size_t kGapsPerTask = 1 << 14;

constexpr size_t kMostParts = 10;
// As shares of the gap: a call shorter than the first joins its neighbour, and a part under the second is left out
// unless all may be that small.
constexpr double kCrumbOfGap = 0.02;
constexpr double kLeastPart = 0.01;

std::vector<GapPart> parts_of(const Trace& trace, const Interval& gap, const std::vector<Slice>& slices, bool warm_up) {
  std::vector<GapPart> parts;
  for (const Slice& slice : slices) {
    const bool goes_on = !parts.empty() && parts.back().cause == slice.cause &&
                         parts.back().chain.last().thread == slice.chain.last().thread;
    const bool crumb = goes_on && std::min(slice.length(), parts.back().length()) < kCrumbOfGap * gap.length();
    if (!goes_on || (!crumb && parts.back().chain.last().call != slice.chain.last().call)) {
      parts.push_back({slice, key_of(trace, slice, warm_up)});
      continue;
    }
    if (slice.length() > parts.back().length()) parts.back().chain = slice.chain;
    parts.back().end = slice.end;
  }
  if (parts.size() * kLeastPart <= 1)
    std::erase_if(parts, [&](const Slice& part) { return part.length() < kLeastPart * gap.length(); });
  std::ranges::stable_sort(parts, std::greater(), &Slice::length);
  parts.resize(std::min(parts.size(), kMostParts));
  std::ranges::sort(parts, {}, &Slice::start);
  parts.shrink_to_fit();
  return parts;
}

// What one task finds.
struct Batch {
  std::map<TallyKey, Tally> tallies;
  std::map<GapPlace, std::vector<GapPart>> parts;
};

}  // namespace

Blamed tally_gaps(const IndexedTrace& index, const std::vector<DeviceGaps>& devices,
                  const std::vector<GapPlace>& to_tell, const Standstill* hang, unsigned jobs) {
  std::vector<GapPlace> tasks;
  for (uint32_t device = 0; device < devices.size(); ++device) {
    for (size_t first = 0; first < devices[device].gaps.size(); first += kGapsPerTask)
      tasks.emplace_back(device, first);
  }
  Batch all;
  std::vector<Batch> batches(8 * size_t{jobs});
  const auto blame_some = [&](size_t task) {
    const auto [device, first] = tasks[task];
    const auto& gaps = devices[device].gaps;
    Batch& batch = batches[task % batches.size()];
    auto told = std::ranges::lower_bound(to_tell, tasks[task]);
    std::vector<Slice> slices;
    for (uint32_t number = first; number < std::min(gaps.size(), first + kGapsPerTask); ++number) {
      if (hang != nullptr && gaps[number].next == Gap::kNoWork) {
        slices = {hang->blame};
        static_cast<Interval&>(slices.front()) = gaps[number];
      } else {
        blame_gap(index, *devices[device].device, gaps[number], slices);
      }
      const bool warm_up = devices[device].warm_up.holds(gaps[number]);
      for (const Slice& slice : slices)
        batch.tallies[key_of(index.trace, slice, warm_up)].add(index, slice, gaps[number], device, number);
      if (told != to_tell.end() && *told == GapPlace{device, number})
        batch.parts[*told++] = parts_of(index.trace, gaps[number], slices, warm_up);
    }
  };
  parallel_in_order(tasks.size(), jobs, batches.size(), blame_some, [&](size_t task) {
    Batch batch = std::exchange(batches[task % batches.size()], {});
    all.parts.merge(batch.parts);
    for (auto& [key, tally] : batch.tallies) {
      Tally& total = all.tallies.try_emplace(key, Tally{key.cause, {key}}).first->second;
      // Only what is used takes memory, and growing step by step would hold the shares twice.
      if (total.shares.size() >= kGapsPerTask) reserve_large(total.shares, tasks.size() * kGapsPerTask);
      total.absorb(std::move(tally));
    }
  });
  Blamed blamed{.parts = std::move(all.parts)};
  for (auto& [key, tally] : all.tallies) {
    if (!tally.is_hang()) finish_tally(index, tally);
    blamed.tallies.push_back(std::move(tally));
  }
  return blamed;
}

}  // namespace gapscope
