#include "analyzers/diagnose/findings/tally.h"

#include <tuple>
#include <utility>

#include "collectors/support/large_arrays.h"
#include "collectors/support/parallel.h"
#include "collectors/support/statistics.h"

namespace gapscope {
namespace {

constexpr size_t kExamples = 128;
constexpr size_t kGapsPerTask = 1 << 14;

void keep_longest(std::vector<Tally::Example>& examples) {
  std::stable_sort(examples.begin(), examples.end(),
                   [](const auto& a, const auto& b) { return a.length() > b.length(); });
  if (examples.size() > kExamples) examples.resize(kExamples);
}

void add(Tally& tally, const Slice& slice, const Interval& gap, uint32_t device, uint32_t number) {
  tally.lost += slice.length();
  if (tally.shares.empty() || tally.shares.back().gap != number) tally.shares.push_back({device, number, 0});
  tally.shares.back().lost += slice.length();
  const Hop culprit = slice.chain.last();
  tally.by_call[{culprit.thread, culprit.call}] += slice.length();
  tally.by_basis[{slice.basis, slice.confidence}] += slice.length();
  if (slice.unwoken.length() >= kMs / 2) tally.unwoken.push_back(slice.unwoken);
  if (tally.examples.size() < kExamples || slice.length() > tally.examples[kExamples - 1].length()) {
    tally.examples.push_back({slice, gap});
    if (tally.examples.size() % kExamples == 0) keep_longest(tally.examples);
  }
}

}  // namespace

TallyKey key_of(const Trace& trace, const Slice& slice, bool warm_up) {
  const bool own_kind =
      slice.cause == Cause::kUnknown || (slice.cause == Cause::kInputWait && slice.basis == Basis::kChild);
  TallyKey key{slice.cause, TallyKey::kNobody, own_kind ? slice.basis : Basis{}, warm_up};
  const auto hops = slice.chain.hops();
  const ChargedTo charged_to = definition_of(slice.cause).charged_to;
  if (!hops.empty() && charged_to != ChargedTo::kNobody) {
    key.owner =
        charged_to == ChargedTo::kProcess ? trace[hops.front().thread].pid : static_cast<int64_t>(hops.back().thread);
  }
  return key;
}

void Tally::absorb(Tally other) {
  for (const TallyKey& key : other.keys) {
    if (std::find(keys.begin(), keys.end(), key) == keys.end()) keys.push_back(key);
  }
  lost += other.lost;
  for (const auto& [call, time] : other.by_call) by_call[call] += time;
  for (const auto& [basis, time] : other.by_basis) by_basis[basis] += time;
  examples.insert(examples.end(), other.examples.begin(), other.examples.end());
  keep_longest(examples);
  unwoken.insert(unwoken.end(), other.unwoken.begin(), other.unwoken.end());

  const auto earlier = [](const Share& a, const Share& b) {
    return std::tie(a.device, a.gap) < std::tie(b.device, b.gap);
  };
  const bool follows = shares.empty() || other.shares.empty() || earlier(shares.back(), other.shares.front());

  const auto middle = shares.insert(shares.end(), other.shares.begin(), other.shares.end());
  if (follows) return;
  std::inplace_merge(shares.begin(), middle, shares.end(), earlier);
  for (size_t i = 1; i < shares.size(); ++i) {
    if (!earlier(shares[i - 1], shares[i])) shares[i].lost += std::exchange(shares[i - 1].lost, 0);
  }
  std::erase_if(shares, [](const Share& share) { return share.lost == 0; });
}

Basis Tally::main_basis() const {
  std::map<Basis, Ns> totals;
  for (const auto& [key, time] : by_basis) totals[key.first] += time;
  return heaviest(totals).first;
}

ThreadId Tally::main_thread() const {
  std::map<ThreadId, Ns> totals;
  for (const auto& [key, time] : by_call) totals[key.first] += time;
  return heaviest(totals).first;
}

StringId Tally::main_call() const {
  const ThreadId thread = main_thread();
  std::map<StringId, Ns> totals;
  for (const auto& [key, time] : by_call) {
    if (key.first == thread) totals[key.second] += time;
  }
  return heaviest(totals).first;
}

std::vector<Tally> tally_gaps(const IndexedTrace& index, const std::vector<DeviceGaps>& devices, unsigned jobs) {
  std::vector<std::pair<uint32_t, uint32_t>> tasks;
  for (uint32_t device = 0; device < devices.size(); ++device) {
    for (size_t first = 0; first < devices[device].gaps.size(); first += kGapsPerTask)
      tasks.emplace_back(device, first);
  }
  std::map<TallyKey, Tally> totals;
  std::vector<std::map<TallyKey, Tally>> partial(8 * size_t{jobs});
  const auto blame_some = [&](size_t task) {
    const auto [device, first] = tasks[task];
    const auto& gaps = devices[device].gaps;
    auto& tallies = partial[task % partial.size()];
    std::vector<Slice> slices;
    for (uint32_t number = first; number < std::min(gaps.size(), first + kGapsPerTask); ++number) {
      blame_gap(index, *devices[device].device, gaps[number], slices);
      const bool warm_up = devices[device].warm_up.holds(gaps[number]);
      for (const Slice& slice : slices)
        add(tallies[key_of(index.trace, slice, warm_up)], slice, gaps[number], device, number);
    }
  };
  parallel_in_order(tasks.size(), jobs, partial.size(), blame_some, [&](size_t task) {
    for (auto& [key, tally] : std::exchange(partial[task % partial.size()], {})) {
      Tally& total = totals.try_emplace(key, Tally{key.cause, {key}}).first->second;
      // Only what is used takes memory, and growing step by step would hold the shares twice.
      if (total.shares.size() >= kGapsPerTask) reserve_large(total.shares, tasks.size() * kGapsPerTask);
      total.absorb(std::move(tally));
    }
  });
  std::vector<Tally> result;
  result.reserve(totals.size());
  for (auto& [key, tally] : totals) result.push_back(std::move(tally));
  return result;
}

}  // namespace gapscope
