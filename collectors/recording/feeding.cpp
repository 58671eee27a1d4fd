#include "collectors/recording/feeding.h"

#include <array>

#include "collectors/support/shares.h"

namespace gapscope::recording {
namespace {

using Kind = GpuCode::Kind;

// A place is away from the GPU if this many looks were taken in it or its callees, and next to none found GPU code.
constexpr int kFewestLooks = 3;
constexpr double kMostStrayLooks = 0.1;
// After this long with no CPU, or no GIL, a thread has stopped feeding the GPU wherever it stands.
constexpr Ns kShortestHold = kMs;

class Places {
 public:
  Places(const Trace& trace, const Thread& thread) : stacks_(trace.stacks) {
    for (const Sample& sample : thread.samples) {
      const auto next = std::ranges::lower_bound(thread.sightings, sample.time, {}, &Sighting::start);
      // Between two sightings that differ, it is not known where the thread was.
      if (next == thread.sightings.begin() || next == thread.sightings.end()) continue;
      const Kind kind = gpu_code_in(trace, sample.stack).kind;
      if (next[-1].stack == StackId::kNone && next->stack == StackId::kNone)
        ++looks_[StackId::kNone][static_cast<size_t>(kind)];
      for (StackId place = shared_part(next[-1].stack, next->stack); place != StackId::kNone;
           place = stacks_.callers(place))
        ++looks_[place][static_cast<size_t>(kind)];
    }
  }

  Kind kind_of(StackId stack) const {
    const auto own = looks_.find(stack);
    if (own != looks_.end() && is_most_of(own->second[static_cast<size_t>(Kind::kWaits)], total(own->second)))
      return Kind::kWaits;
    for (StackId place = stack;; place = stacks_.callers(place)) {
      const auto looks = looks_.find(place);
      const int all = looks != looks_.end() ? total(looks->second) : 0;
      if (all >= kFewestLooks)
        return all - looks->second[static_cast<size_t>(Kind::kNone)] <= kMostStrayLooks * all ? Kind::kNone
                                                                                              : Kind::kLaunches;
      if (stacks_.callers(place) == StackId::kNone) return Kind::kLaunches;
    }
  }

 private:
  using Looks = std::array<int, 3>;

  static int total(const Looks& looks) { return looks[0] + looks[1] + looks[2]; }

  StackId shared_part(StackId a, StackId b) const {
    while (a != b) (a > b ? a : b) = stacks_.callers(std::max(a, b));
    return a;
  }

  const StackPool& stacks_;
  std::map<StackId, Looks> looks_;
};

std::vector<Interval> time_held(const Trace& trace, const Thread& thread) {
  std::vector<Interval> held;
  std::ranges::copy_if(thread.off_cpu, std::back_inserter(held),
                       [](const OffCpu& off) { return off.reason == OffCpuReason::kPreempted; });
  std::ranges::copy_if(thread.pauses, std::back_inserter(held),
                       [](const Pause& pause) { return pause.kind != PauseKind::kPageFaults; });
  for (const Pause& pause : std::ranges::lower_bound(trace.processes, thread.pid, {}, &Process::pid)->pauses) {
    for (const OffCpu& off : overlapping(thread.off_cpu, pause)) held.push_back(intersect(off, pause));
  }
  held = merged(std::move(held));
  std::erase_if(held, [](const Interval& stretch) { return stretch.length() < kShortestHold; });
  return held;
}

}  // namespace

std::vector<Feeding> feeding_of(const Trace& trace, const Thread& thread, const Interval& window) {
  const std::vector<Interval> held = time_held(trace, thread);
  std::vector<Feeding> stretches;
  const auto append = [&](Ns end, Kind kind) {
    const Ns start = stretches.empty() ? window.start : stretches.back().end;
    if (end = std::min(end, window.end); end <= start) return;
    stretches.empty() || stretches.back().kind != kind ? stretches.push_back({{start, end}, kind})
                                                       : void(stretches.back().end = end);
  };
  const auto go_on = [&](Ns end, Kind kind) {
    for (const Interval& hold : overlapping(held, {stretches.empty() ? window.start : stretches.back().end, end})) {
      append(hold.start, kind);
      append(std::min(hold.end, end), Kind::kNone);
    }
    append(end, kind);
  };
  const bool was_looked_at = std::ssize(thread.samples) >= kFewestLooks;
  if (was_looked_at && !thread.sightings.empty()) {
    const Places places(trace, thread);
    for (const Sighting& one : thread.sightings)
      go_on(&one == &thread.sightings.back() ? window.end : reach_of(thread, one).end, places.kind_of(one.stack));
  } else if (was_looked_at) {
    for (const Sample& one : thread.samples)
      go_on(&one == &thread.samples.back() ? window.end : std::midpoint(one.time, (&one)[1].time),
            gpu_code_in(trace, one.stack).kind);
  } else {
    for (const OsCall& call : thread.os_calls) {
      go_on(call.start, Kind::kLaunches);
      go_on(call.end, Kind::kNone);
    }
    go_on(window.end, Kind::kLaunches);
  }
  return stretches;
}

}  // namespace gapscope::recording
