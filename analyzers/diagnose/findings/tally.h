#pragma once

#include <compare>
#include <map>
#include <vector>

#include "analyzers/diagnose/blame/blame.h"

namespace gapscope {

// Slices with the same key form one finding.
struct TallyKey {
  static constexpr int64_t kNobody = -1;

  Cause cause = Cause::kUnknown;
  int64_t owner = kNobody;  // the culprit thread; or the process, for causes that no one thread owns
  Basis lead = {};          // tells unknown causes apart, and a child process from other input
  bool warm_up = false;

  auto operator<=>(const TallyKey&) const = default;  // NOLINT(modernize-use-nullptr): clang-tidy 14 misreads <=>
};

TallyKey key_of(const Trace& trace, const Slice& slice, bool warm_up);

// All the idle time of one finding. It grows by a few bytes for each gap, so millions of tiny gaps fit.
struct Tally {
  struct Share {
    uint32_t device;  // an index into the list of DeviceGaps
    uint32_t gap;
    Ns lost;
  };
  struct Example : Slice {
    Interval gap;
  };

  Cause cause = Cause::kUnknown;
  std::vector<TallyKey> keys;
  Ns lost = 0;
  std::vector<Share> shares;                            // one for each gap, by device and time
  std::map<std::pair<ThreadId, StringId>, Ns> by_call;  // of the culprit
  std::map<std::pair<Basis, Confidence>, Ns> by_basis;
  std::vector<Example> examples;  // the longest slices, longest first
  std::vector<Interval> unwoken;  // long waits that nobody was seen to end
  std::optional<Ns> tick;

  void absorb(Tally other);

  bool in_warm_up() const { return keys.front().warm_up; }
  Basis main_basis() const;
  ThreadId main_thread() const;
  StringId main_call() const;  // of the main thread
};

// Blames every gap. The result does not depend on `jobs`.
std::vector<Tally> tally_gaps(const IndexedTrace& index, const std::vector<DeviceGaps>& devices, unsigned jobs);

}  // namespace gapscope
