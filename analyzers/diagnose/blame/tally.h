#pragma once

#include <compare>
#include <map>
#include <vector>

#include "analyzers/diagnose/blame/slice.h"
#include "analyzers/diagnose/index/indexed_trace.h"
#include "collectors/support/statistics.h"

namespace gapscope {

// Slices with the same key form one finding.
struct TallyKey {
  static constexpr int64_t kNobody = -1;

  Cause cause = Cause::kUnknown;
  int64_t owner = kNobody;  // the culprit thread; or the process, for causes that no one thread owns
  Basis lead = {};          // tells unknown causes apart
  bool awaits_tool = false;
  Task task = {};
  bool warm_up = false;
  bool hang = false;

  auto operator<=>(const TallyKey&) const = default;  // NOLINT(modernize-use-nullptr): clang-tidy 14 misreads <=>
};

TallyKey key_of(const Trace& trace, const Slice& slice, bool warm_up);

// How a slice came by its cause.
struct Manner {
  Basis basis = {};
  Confidence confidence = {};
  Cause doing = {};
  Task task = {};
  Crossing::Kind crossing = {};

  auto operator<=>(const Manner&) const = default;  // NOLINT(modernize-use-nullptr)
};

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
  std::map<std::pair<ThreadId, StackId>, Ns> by_stack;  // likewise, as far as its whereabouts are known
  std::map<StackId, Ns> by_waiting_stack;  // of the first thread of the chain, where the culprit is another
  std::map<Manner, Ns> by_manner;
  std::vector<Example> examples;  // the longest slices, longest first
  std::vector<Interval> unwoken;  // long waits that nobody was seen to end
  std::optional<Ns> tick;
  ThreadId on_main_line = ThreadId::kNone;  // the thread that loses most on the line that loses most

  // Gaps must come in order of time.
  void add(const IndexedTrace& index, const Slice& slice, const Interval& gap, uint32_t device, uint32_t number);
  void absorb(Tally other);

  bool in_warm_up() const { return keys.front().warm_up; }
  bool is_hang() const { return keys.front().hang; }
  uint32_t main_device() const;
  ThreadId main_thread() const;
  StringId main_call() const;  // of the main thread
  Basis main_basis() const;    // of what the culprit mainly did

  template <typename Aspect>
  std::map<Aspect, Ns> time_by(Aspect Manner::*aspect) const {
    std::map<Aspect, Ns> totals;
    for (const auto& [manner, time] : by_manner) totals[manner.*aspect] += time;
    return totals;
  }
  template <typename Aspect>
  Aspect main(Aspect Manner::*aspect) const {
    return heaviest(time_by(aspect)).first;
  }
};

}  // namespace gapscope
