#include "analyzers/diagnose/blame/blame.h"

#include "analyzers/diagnose/blame/device_side.h"
#include "analyzers/diagnose/blame/lost_records.h"
#include "analyzers/diagnose/blame/timeline.h"

namespace gapscope {
namespace {

// Once queued, work starts within this time on an idle GPU.
constexpr Ns kNormalLatency = 100 * kUs;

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
  for (const GpuWork* work : {&site.next, site.previous}) {
    const ThreadId thread = work->launcher;
    if (thread == ThreadId::kNone || (work == site.previous && thread == site.next.launcher)) continue;
    const Interval beginning{site.gap.start, std::min(site.gap.end, site.gap.start + kBrief)};
    const auto calls = overlapping(index.trace[thread].cuda_calls, beginning, work->launch);
    for (const CudaCall& call : calls) {
      const Api api = index.names[call];
      const bool blocked_on_own_work =
          &call == previous_launch && (api == Api::kBlockingCopy || call.start < site.previous->start - kBrief ||
                                       site.previous->length() > kBrief || site.previous->pageable);
      if (api == Api::kSync || api == Api::kQuery || blocked_on_own_work) return Hop{thread, call.name};
    }
  }
  return std::nullopt;
}

// What a late launch with nothing slow before it comes down to. It fills in a blank slice in place, since there are
// millions of these.
void name_routine_cause(const IndexedTrace& index, const GapSite& site, Slice& slice) {
  const auto is = [&](Cause cause, const Hop& hop) {
    slice.cause = cause;
    slice.basis = Basis::kShortSteps;
    slice.chain.add(hop);
  };
  const auto launch = [&](const GpuWork& work) { return Hop{work.launcher, index.trace.launch_of(work)->name}; };
  for (const GpuWork* work : {&site.next, site.previous}) {
    if (is_tiny_blocking_copy(index, work)) return is(Cause::kTinyCopies, launch(*work));
  }
  if (const auto wait = wait_for_gpu(index, site)) return is(Cause::kSyncRoundtrip, *wait);
  is(Cause::kLaunchBound, launch(site.next));
}

// Gives the open time within `late`, and the crumbs, to the cause that the delay was mainly about.
void settle(const IndexedTrace& index, const GapSite& site, const Interval& late, std::vector<Slice>& slices) {
  std::array<Ns, kCauseCount> totals{};
  for (const Slice& slice : slices) totals[static_cast<size_t>(slice.cause)] += slice.length();
  const auto* const largest = std::max_element(totals.begin(), totals.end());
  const auto main_cause = static_cast<Cause>(largest - totals.begin());
  const bool dominant =
      *largest * 4 >= late.length() && (*largest >= kBrief / 2 || definition_of(main_cause).leads_however_short);

  Slice filler;
  if (dominant) {
    for (const Slice& slice : slices) {
      if (slice.cause == main_cause && slice.length() > filler.length()) filler = slice;
    }
    filler.unwoken = {};
  } else {
    name_routine_cause(index, site, filler);
  }
  const Ns crumb = dominant ? std::max(kBrief, *largest / 50) : kBrief / 2;
  std::erase_if(slices, [&](const Slice& slice) {
    const bool always_named = definition_of(slice.cause).counts_however_short;
    return slice.cause != filler.cause && totals[static_cast<size_t>(slice.cause)] < crumb &&
           (dominant || !always_named);
  });

  const auto by_start = [](const Slice& a, const Slice& b) { return a.start < b.start; };
  std::sort(slices.begin(), slices.end(), by_start);
  Ns reached = late.start;
  const size_t named = slices.size();
  for (size_t i = 0; i <= named; ++i) {
    static_cast<Interval&>(filler) = {reached, i < named ? slices[i].start : late.end};
    if (i < named) reached = slices[i].end;
    if (!filler.empty()) slices.push_back(filler);
  }
  if (named > 0) std::sort(slices.begin(), slices.end(), by_start);
}

// Most gaps are too short to hold anything that settle() would name, which spares millions of walks.
bool is_plainly_routine(const IndexedTrace& index, const GapSite& site) {
  if (site.gap.length() >= kBrief / 2 || site.next.pageable || (site.previous != nullptr && site.previous->pageable))
    return false;
  const auto calls = overlapping(index.trace[site.next.launcher].cuda_calls, site.gap, site.next.launch);
  return std::none_of(calls.begin(), calls.end(),
                      [&](const CudaCall& call) { return index.names[call] == Api::kAlloc; });
}

// When the work was in the GPU's queue.
Ns queued_at(const IndexedTrace& index, const GapSite& site) {
  const CudaCall* launch = index.trace.launch_of(site.next);
  if (launch == nullptr || site.next.kind == WorkKind::kMigration) return site.gap.start;
  // A blocking call queues its work at once, and then waits for it.
  const bool long_before = launch->start < site.gap.start - kNormalLatency && launch->end > site.next.start;
  if (long_before && site.gap.length() < kNormalLatency) return site.gap.start;
  return std::clamp(launch->end, site.gap.start, site.gap.end);
}

void blame_site(const IndexedTrace& index, const GapSite& site, std::vector<Slice>& slices) {
  const Interval& gap = site.gap;
  const Ns queued = queued_at(index, site);
  const Interval unrecorded = site.next.launcher != ThreadId::kNone && gap.length() >= kBrief
                                  ? index.launches.unrecorded_work(site.next, gap)
                                  : Interval{};
  if (queued == gap.start && unrecorded.empty()) return blame_device_side(index, site, gap, slices);

  if (is_plainly_routine(index, site)) {
    return name_routine_cause(index, site, add_blank_slice(slices, gap));
  }

  // The normal latency after a late launch belongs to whatever made it late.
  const bool held_back = gap.end - queued > kNormalLatency && unrecorded.end < gap.end;
  const Interval late{gap.start, held_back ? std::max(queued, unrecorded.end) : gap.end};
  const HostWalk launcher(index, site, site.next.launcher, slices);
  if (unrecorded.empty()) {
    launcher.walk({gap.start, queued});
  } else {
    launcher.walk({gap.start, std::min(queued, unrecorded.start)});
    slices.push_back({unrecorded, Cause::kMissingRecords, Basis::kLaunchWithoutWork, Confidence::kMedium,
                      Chain().then({site.next.launcher})});
    launcher.walk({unrecorded.end, queued});
  }
  settle(index, site, late, slices);
  blame_device_side(index, site, {late.end, gap.end}, slices);
}

}  // namespace

void blame_gap(const IndexedTrace& index, const Device& device, const Gap& gap, std::vector<Slice>& slices) {
  slices.clear();
  const GpuWork& previous = device.work[gap.previous];
  const GpuWork& next = device.work[gap.next];
  // The scope may have cut the gap. Its cause is that of the whole hole.
  const Interval hole{previous.end, next.start};
  blame_site(index, {device, hole, &previous, next}, slices);
  index.children.weigh(hole, slices);
  index.compiling.weigh(hole, slices);
  index.events.weigh(hole, slices);
  suspect_lost_records(index, {device, hole, &previous, next}, slices);
  if (hole == gap) return;
  for (Slice& slice : slices) static_cast<Interval&>(slice) = intersect(slice, gap);
  std::erase_if(slices, [](const Slice& slice) { return slice.empty(); });
}

std::vector<Slice> blame_startup(const IndexedTrace& index, const Device& device, Ns since) {
  std::vector<Slice> slices;
  if (!device.work.empty() && since < device.work.front().start) {
    blame_site(index, {device, {since, device.work.front().start}, nullptr, device.work.front()}, slices);
  }
  return slices;
}

}  // namespace gapscope
