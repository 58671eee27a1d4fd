#include "analyzers/diagnose/cases/gain.h"

#include "analyzers/diagnose/index/timeline.h"
#include "analyzers/report/words/quantities.h"

namespace gapscope {
namespace {

// Without its waits a thread must still make its launches, so it saves at most the share of the span that it waited.
double most_saved(const IndexedTrace& index, const Tally& tally, const DeviceGaps& device) {
  if (tally.cause != Cause::kSyncRoundtrip || tally.main_thread() == ThreadId::kNone) return 1;
  const auto steady = subtract(device.span, {{-kForever, device.warm_up.end}});
  Ns waiting = 0;
  for (const CudaCall& call : index.trace[tally.main_thread()].cuda_calls) {
    const Api api = index.names[call];
    if (api == Api::kSync || api == Api::kBlockingCopy) waiting += covered(steady, call);
  }
  // It also waits in polls and in launches that block, which show as calls of other kinds or not at all.
  const bool all_seen = waiting >= device.steady_span_ns() - device.steady_idle_ns();
  return all_seen ? share_of(waiting, device.steady_span_ns()) : 1;
}

// The share of the span that the fix would save.
double share_saved(const IndexedTrace& index, const Tally& tally, const DeviceGaps& device, Ns span) {
  const double lost = share_of(tally.lost, span);
  if (tally.cause != Cause::kLaunchBound || !is_most_of(tally.lost, device.steady_idle_ns())) {
    return std::min(lost, most_saved(index, tally, device));
  }
  // A host that launches less often gets ahead, which closes the loop's other brief gaps too.
  Ns brief = 0;
  for (const Gap& gap : device.gaps) brief += gap.length() < kBrief && !device.warm_up.holds(gap) ? gap.length() : 0;
  return brief < device.steady_span_ns() ? std::max(lost, share_of(brief, device.steady_span_ns())) : lost;
}

}  // namespace

double expected_gain_of(const IndexedTrace& index, const Tally& tally, const DeviceGaps& device, Ns span) {
  const double saved = share_saved(index, tally, device, span);
  return saved / (1 - saved);
}

}  // namespace gapscope
