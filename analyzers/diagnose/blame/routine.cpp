#include "analyzers/diagnose/blame/routine.h"

#include "analyzers/diagnose/index/timeline.h"

namespace gapscope {
namespace {

bool is_tiny_copy(const GpuWork& work) { return work.kind == WorkKind::kCopy && work.size <= kTinyCopyBytes; }

// Frameworks block with an asynchronous copy and a sync straight after it.
bool is_tiny_blocking_copy(const IndexedTrace& index, const Device& device, const GpuWork* work) {
  const CudaCall* call = work != nullptr && is_tiny_copy(*work) ? index.trace.launch_of(*work) : nullptr;
  if (call == nullptr) return false;
  const auto& calls = index.trace[work->launcher].cuda_calls;
  const auto is = [&](size_t i, Api api) { return i < calls.size() && index.names[calls[i]] == api; };
  const size_t at = work->launch;
  // Reading one result back is sync_roundtrip. Only a series of such copies is tiny_copies.
  if (is(at, Api::kBlockingCopy))
    return work->direction != Direction::kToHost || is(at - 1, Api::kBlockingCopy) || is(at + 1, Api::kBlockingCopy);
  const auto copies_and_waits = [&](size_t i) { return is(i, Api::kAsyncCopy) && is(i + 1, Api::kSync); };
  const auto tiny_too = [&](ptrdiff_t step) {
    const size_t place = work - device.work.data() + step;
    return place < device.work.size() && is_tiny_copy(device.work[place]) &&
           device.work[place].direction == work->direction && copies_and_waits(at + 2 * step);
  };
  return copies_and_waits(at) && ((tiny_too(-1) && (tiny_too(1) || tiny_too(-2))) || (tiny_too(1) && tiny_too(2)));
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
    if (is_tiny_blocking_copy(index, site.device, work)) return is(Cause::kTinyCopies, launch(*work));
  }
  if (const auto wait = wait_for_gpu(index, site)) return is(Cause::kSyncRoundtrip, *wait);
  // Had the host not waited, it would have been that much ahead.
  if (const auto* wait = index.launches.last_wait(site.launcher, site.gap.start);
      wait != nullptr && site.gap.end - wait->end <= wait->length())
    return is(Cause::kSyncRoundtrip,
              hop_in(index.trace, wait->thread, index.trace[wait->thread].cuda_calls[wait->call]));
  is(Cause::kLaunchBound, site.next != nullptr ? launch(*site.next) : Hop{site.launcher});
}

}  // namespace gapscope
