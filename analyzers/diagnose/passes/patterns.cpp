// The causes that only many gaps together can show.

#include "analyzers/diagnose/passes/grid.h"
#include "analyzers/diagnose/passes/rules.h"
#include "collectors/support/shares.h"

namespace gapscope {
namespace {

// Fewer late starts may each have a reason of their own.
constexpr size_t kFewestTimeSlices = 4;

void rename(Tally& tally, Cause cause, Basis basis, Confidence confidence) {
  tally.by_manner = {{{basis, confidence, tally.cause}, tally.lost}};
  tally.cause = cause;
}

// Whether the waits that nobody ended are what the finding is about.
bool mostly_unwoken(const Tally& tally) {
  const Ns unwoken = covered(merged(tally.unwoken), kAllTime);
  return !is_most_of(tally.lost - unwoken, tally.lost);
}

}  // namespace

void patterns(const IndexedTrace& index, Tally& tally) {
  if (!may_rename(Renamer::kPattern, tally.cause)) return;
  const Basis basis = tally.main_basis();
  if (basis == Basis::kLateStart) {
    if (tally.shares.size() >= kFewestTimeSlices)
      rename(tally, Cause::kGpuContention, Basis::kLateStart, Confidence::kMedium);
    return;
  }
  if (!mostly_unwoken(tally)) return;
  if ((basis == Basis::kCpuLost || basis == Basis::kUntracedWait) && ends_on_quota_period(tally.unwoken)) {
    rename(tally, Cause::kCpuThrottled, Basis::kOnGrid, Confidence::kMedium);
    return;
  }
  // Preemption falls on the tick's grid too.
  if (basis == Basis::kCpuLost || basis == Basis::kSyncOverrun) return;
  const bool socket_timeout = index.names.syscall_of(tally.main_call()) == Syscall::kReceive;
  if ((tally.tick = infer_tick(tally.unwoken, socket_timeout))) {
    const bool sure = basis != Basis::kUntracedWait && vary_in_length(tally.unwoken, *tally.tick);
    rename(tally, Cause::kTimerTick, Basis::kOnGrid, sure ? Confidence::kHigh : Confidence::kMedium);
  }
}

}  // namespace gapscope
