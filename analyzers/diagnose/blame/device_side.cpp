#include "analyzers/diagnose/blame/device_side.h"

#include "analyzers/diagnose/index/timeline.h"
#include "analyzers/diagnose/names/platform.h"
#include "analyzers/diagnose/steps/steps.h"

namespace gapscope {
namespace {

// The GPU hands out time slices of a millisecond or two.
constexpr Ns kShortestTimeSlice = 500 * kUs;

// After a large free the GPU goes on clearing the memory, and holds up other work for this long.
constexpr Ns kScrubbing = 20 * kMs;
// A call holds the GPU back for about as long as it takes itself, so a much shorter one explains no delay.
constexpr double kLeastHoldingCall = 0.5;
// A process that has the GPU calls the driver, to launch or to wait, within this time of the delay.
constexpr Ns kAroundItsTurn = 2 * kMs;

// Whatever the host put into the stream between the work before and this work stands ahead of it.
Interval since_work_before(const Trace& trace, const GapSite& site) {
  constexpr ptrdiff_t kLookedBack = 256;
  const Ns launched = launch_time(trace, *site.next);
  const GpuWork* const first = site.next - std::min(kLookedBack, site.next - site.device.work.data());
  for (const GpuWork* work = site.next; work != first;) {
    if ((--work)->stream == site.next->stream) return {std::min(launch_time(trace, *work), launched), launched};
  }
  return {-kForever, launched};
}

bool is_first_in_stream(const GapSite& site) {
  return &*std::ranges::find(site.device.work, site.next->stream, &GpuWork::stream) == site.next;
}

bool borders_on_migration(const GapSite& site) {
  return site.next->kind == WorkKind::kMigration ||
         (site.previous != nullptr && site.previous->kind == WorkKind::kMigration);
}

// Freeing, pinning and loading can hold back the whole GPU, whichever thread does it.
std::optional<Slice> held_by_driver(const IndexedTrace& index, const GapSite& site, const Interval& part) {
  const int64_t pid = index.trace[site.next->stream].pid;
  const Interval recent{part.start - kScrubbing, part.end};
  for (const ThreadId id : index.active.during(recent)) {
    if (index.trace[id].pid != pid) continue;
    const auto held = [&](Cause cause, const Interval& event, const Hop& hop) {
      const bool lines_up = std::abs(event.end - part.end) <= kWakeLatency;
      return Slice{part, cause, Basis::kQueuedInTime, lines_up ? Confidence::kMedium : Confidence::kLow,
                   Chain().then(hop)};
    };
    const auto* pause = longest_in(index.pauses.of_thread(id), part);
    if (pause != nullptr && pause->kind == PauseKind::kProfiler && mostly_within(part, *pause)) {
      return held(Cause::kProfilerOverhead, *pause, {id, pause->name});
    }
    for (const CudaCall& call : overlapping(index.trace[id].cuda_calls, recent)) {
      if (call.length() < kLeastHoldingCall * part.length()) continue;
      if (index.names[call] == Api::kAlloc) return held(Cause::kCudaAlloc, call, hop_in(index.trace, id, call));
      if (index.names[call] == Api::kModuleLoad && overlap(call, part) > 0)
        return held(Cause::kModuleLoad, call, hop_in(index.trace, id, call));
    }
  }
  return std::nullopt;
}

// Another traced process that was using CUDA meanwhile, though its GPU work is not in the trace.
ThreadId neighbour(const IndexedTrace& index, const GapSite& site, const Interval& part) {
  const Interval around{part.start - kAroundItsTurn, part.end + kAroundItsTurn};
  for (const ThreadId id : index.active.during(around)) {
    if (index.trace[id].pid == index.trace[site.next->stream].pid) continue;
    for (const Sample& sample : samples_in(index.trace[id], around)) {
      if (index.names[sample.stack].caller == Code::kDriver) return id;
    }
  }
  return ThreadId::kNone;
}

// The thread that runs a host function, in the call that fills the time if there is one.
Hop runner_of_callback(const Trace& trace, ThreadId runner, const Interval& part) {
  const OsCall* call = runner != ThreadId::kNone ? longest_in(trace[runner].os_calls, part) : nullptr;
  return call != nullptr && mostly_within(part, *call) ? hop_in(runner, *call) : Hop{runner};
}

Slice explain_delay(const IndexedTrace& index, const GapSite& site, const Interval& part) {
  const Trace& trace = index.trace;
  const ThreadId launcher = site.next->launcher;
  const auto is = [&](Cause cause, Basis basis, Confidence confidence, const Chain& chain = {}) {
    return Slice{part, cause, basis, confidence, chain};
  };
  if (borders_on_migration(site)) return is(Cause::kUnifiedMemory, Basis::kBesideMigration, Confidence::kHigh);
  if (const Hold* hold = longest_in(site.device.holds, part);
      hold != nullptr && is_most_of(covered(site.device.holds, part), part.length())) {
    if (hold->kind == Hold::Kind::kOtherContext) return is(Cause::kGpuContention, Basis::kStated, Confidence::kHigh);
    return is(Cause::kHostCallback, Basis::kStated, Confidence::kHigh,
              Chain().then(runner_of_callback(trace, hold->thread, part)));
  }
  if (launcher == ThreadId::kNone) {
    return part.length() < kNegligible ? is(Cause::kLaunchLatency, Basis::kNoLaunch, Confidence::kMedium)
                                       : is(Cause::kUnknown, Basis::kNoLaunch, Confidence::kLow);
  }

  const Interval ahead = since_work_before(trace, site);
  if (const CudaCall* callback = index.launches.last_call(launcher, Api::kCallback, ahead)) {
    const ThreadId runner = index.waits.thread_behind({part, launcher, nullptr, Awaited::kRunner});
    return is(Cause::kHostCallback, Basis::kQueuedInTime, Confidence::kHigh,
              Chain().then(hop_in(trace, launcher, *callback)).then(runner_of_callback(trace, runner, part)));
  }
  const CudaCall* wait = index.launches.last_call(launcher, Api::kStreamWait, ahead);
  if (wait != nullptr && index.launches.other_gpu_finished(site.device, part.end)) {
    return is(Cause::kStreamWait, Basis::kOtherGpu, Confidence::kHigh, Chain().then(hop_in(trace, launcher, *wait)));
  }
  if (part.length() < kNoticeable) return is(Cause::kLaunchLatency, Basis::kQueuedInTime, Confidence::kHigh);
  if (part.length() >= kShortestTimeSlice && index.launches.may_have_older_work(part.start) && is_first_in_stream(site))
    return is(Cause::kMissingRecords, Basis::kQueuedBeforeTrace, Confidence::kMedium);

  const ThreadId other = neighbour(index, site, part);
  if (other != ThreadId::kNone && part.length() >= kShortestTimeSlice) {
    return is(Cause::kGpuContention, Basis::kOtherProcess, Confidence::kHigh, Chain().then({other}));
  }
  if (const auto held = held_by_driver(index, site, part)) return *held;
  if (wait != nullptr) {
    return is(Cause::kStreamWait, Basis::kQueuedInTime, Confidence::kMedium,
              Chain().then(hop_in(trace, launcher, *wait)));
  }
  if (index.launches.is_first_of_its_kernel(*site.next))
    return is(Cause::kModuleLoad, Basis::kFirstLaunch, Confidence::kLow);
  if (part.length() < kShortestTimeSlice || batches_launches(trace)) {
    return is(Cause::kLaunchLatency, Basis::kQueuedInTime, Confidence::kMedium);
  }
  return is(Cause::kUnknown, Basis::kLateStart, Confidence::kLow);
}

}  // namespace

void blame_device_side(const IndexedTrace& index, const GapSite& site, const Interval& part,
                       std::vector<Slice>& slices) {
  if (part.empty()) return;
  const bool plain_latency =
      part.length() < kNegligible && site.next->launcher != ThreadId::kNone && !borders_on_migration(site);
  if (!plain_latency) return slices.push_back(explain_delay(index, site, part));
  Slice& latency = add_blank_slice(slices, part);
  latency.cause = Cause::kLaunchLatency;
  latency.basis = Basis::kQueuedInTime;
}

}  // namespace gapscope
