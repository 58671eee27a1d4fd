#include "analyzers/diagnose/blame/routine.h"

#include "analyzers/diagnose/index/timeline.h"

namespace gapscope {
namespace {

bool is_tiny_blocking_copy(const IndexedTrace& index, const GpuWork* work) {
  if (work == nullptr || work->kind != WorkKind::kCopy || work->size > kTinyCopyBytes) return false;
  const CudaCall* call = index.trace.launch_of(*work);
  if (call == nullptr || index.names[*call] != Api::kBlockingCopy) return false;
  if (work->direction != Direction::kToHost) return true;
  // Reading one result back is a round trip. It takes a run of them to be about copies.
  const auto& calls = index.trace[work->launcher].cuda_calls;
  const auto copies = [&](size_t i) { return i < calls.size() && index.names[calls[i]] == Api::kBlockingCopy; };
  return copies(work->launch - size_t{1}) || copies(work->launch + size_t{1});
}

// The call in which the host was waiting for the GPU as the gap began.
std::optional<Hop> wait_for_gpu(const IndexedTrace& index, const GapSite& site) {
  if (site.previous == nullptr) return std::nullopt;
  const CudaCall* previous_launch = index.trace.launch_of(*site.previous);
  for (const GpuWork* work : {site.next, site.previous}) {
    const ThreadId thread = work != nullptr ? work->launcher : ThreadId::kNone;
    if (thread == ThreadId::kNone || (work == site.previous && thread == site.launcher && site.next != nullptr))
      continue;
    const Interval beginning{site.gap.start, std::min(site.gap.end, site.gap.start + kBrief)};
    const auto calls = overlapping(index.trace[thread].cuda_calls, beginning, work->launch);
    for (const CudaCall& call : calls) {
      const Api api = index.names[call];
      const bool blocked_on_own_work =
          &call == previous_launch && (api == Api::kBlockingCopy || call.start < site.previous->start - kBrief ||
                                       site.previous->length() > kBrief || site.previous->pageable);
      if (api == Api::kSync || api == Api::kQuery || blocked_on_own_work) return hop_in(index.trace, thread, call);
    }
  }
  return std::nullopt;
}

}  // namespace

void name_routine_cause(const IndexedTrace& index, const GapSite& site, Slice& slice) {
  const auto is = [&](Cause cause, const Hop& hop) {
    slice.cause = cause;
    slice.basis = Basis::kShortSteps;
    slice.chain.add(hop);
  };
  const auto launch = [&](const GpuWork& work) {
    return hop_in(index.trace, work.launcher, *index.trace.launch_of(work));
  };
  for (const GpuWork* work : {site.next, site.previous}) {
    if (is_tiny_blocking_copy(index, work)) return is(Cause::kTinyCopies, launch(*work));
  }
  if (const auto wait = wait_for_gpu(index, site)) return is(Cause::kSyncRoundtrip, *wait);
  is(Cause::kLaunchBound, site.next != nullptr ? launch(*site.next) : Hop{site.launcher});
}

}  // namespace gapscope
