// If other threads were paused along with a waiter while its waker computed, that is a stop-the-world pause.

#include "analyzers/diagnose/index/scheduling.h"
#include "analyzers/diagnose/index/timeline.h"
#include "analyzers/diagnose/passes/rules.h"

namespace gapscope {
namespace {

// The wait that the hop's thread was in at `time`.
std::optional<Wait> wait_at(const Trace& trace, const Hop& hop, Ns time) {
  const Thread& thread = trace[hop.thread];
  if (hop.call == StringId::kEmpty) {
    const OffCpu* off = event_at(thread.off_cpu, time);
    return off != nullptr ? std::optional(Wait{*off, hop.thread}) : std::nullopt;
  }
  const OsCall* call = event_at(thread.os_calls, time);
  return call != nullptr && call->name == hop.call ? std::optional(Wait{*call, hop.thread, call}) : std::nullopt;
}

// Whether other threads were paused along with the waiter while `runner` worked. `direct`: it did that work itself.
std::optional<Confidence> stood_still_together(const IndexedTrace& index, const Wait& wait, ThreadId runner,
                                               bool direct) {
  const Syscall kind = wait.call != nullptr ? index.names[*wait.call] : Syscall::kSemaphore;
  const bool parks = kind == Syscall::kCondition || kind == Syscall::kSemaphore || kind == Syscall::kSuspend;
  if (!parks || wait.length() < kShortestStall || index.trace[runner].pid != index.trace[wait.thread].pid ||
      !may_stop_the_world(index.trace, index.names, index.pauses, runner, wait)) {
    return std::nullopt;
  }
  const int fellows = count_fellow_waiters(index.trace, index.names, index.active, wait, runner);
  if (fellows >= kConvincingFellows) {
    return wait.call != nullptr ? index.waits.find(wait).value_or(Wake{}).confidence : Confidence::kMedium;
  }
  // With only one other paused thread, a longer chain is more likely a pipeline.
  return direct && fellows > 0 ? std::optional(Confidence::kMedium) : std::nullopt;
}

}  // namespace

void stopped_world(const IndexedTrace& index, const GapSite& site, std::vector<Slice>& slices) {
  if (site.late.empty()) return;
  for (Slice& slice : slices) {
    const auto hops = slice.chain.hops();
    for (size_t runner = hops.size(); runner-- > 1 && may_rename(Renamer::kStoppedWorld, slice.cause);) {
      const auto wait = wait_at(index.trace, hops[runner - 1], middle_of(slice));
      const auto confidence =
          wait ? stood_still_together(index, *wait, hops[runner].thread, runner + 1 == hops.size()) : std::nullopt;
      if (!confidence) continue;
      slice.cause = Cause::kGcPause;
      slice.basis = Basis::kStoppedTogether;
      slice.confidence = *confidence;
    }
  }
}

}  // namespace gapscope
