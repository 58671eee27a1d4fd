#include <fmt/core.h>

#include "analyzers/diagnose/cases/actors.h"
#include "analyzers/diagnose/index/timeline.h"
#include "analyzers/diagnose/observations/rules.h"
#include "analyzers/diagnose/observations/spinning.h"
#include "analyzers/report/phrases.h"
#include "analyzers/report/words/quantities.h"
#include "collectors/support/statistics.h"

namespace gapscope {

const Topic kSpinWait = {
    "spin_wait",
    "A core spins while it waits for the GPU",
    "By default a thread polls the GPU while it waits, which wastes a CPU core. The GPU loses nothing.",
    "The thread spins in sync or query calls for 20% of the time or more. The report also says why blocking sync is "
    "not in effect.",
    "cudaDeviceScheduleYield still burns the core unless another thread wants it.",
    "Call cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync) for each device before any other CUDA call on it, or "
    "wait on an event created with cudaEventBlockingSync."};

namespace {

// Beyond this, waking from a blocking wait costs only a few percent.
constexpr Ns kLongWait = 5 * kMs;
// Less spinning is not worth reporting, however short the trace.
constexpr Ns kLeastSpinning = 20 * kMs;

// Why these waits do not sleep. No trace holds the flags, so this goes by how the waits behave.
struct SpinReason {
  std::string id;
  std::string evidence;
  std::string fix = std::string(kSpinWait.fix);
};

SpinReason reason_for(const Spinning& spinning, const std::string& call, int64_t sleeps_in_process) {
  constexpr int64_t kSeveral = 3;
  if (classify_api(call) == Api::kQuery) {
    return {"polling", "The program polls in a loop of its own, which no blocking-sync flag can put to sleep.",
            "Replace the loop with cudaEventSynchronize on an event created with cudaEventBlockingSync, or sleep "
            "between polls."};
  }
  if (spinning.sleeps >= kSeveral && spinning.first_sleep > spinning.last_spin) {
    return {"set_late",
            fmt::format("Its waits spin at first and sleep only from {} on, so blocking sync is enabled too late.",
                        duration_text(spinning.first_sleep)),
            "Move cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync) to the start, before any other CUDA call."};
  }
  if (call.find("EventSynchronize") != std::string::npos) {
    return {"plain_event",
            "A wait on an event spins unless the event was created as blocking, whatever the device's flags are.",
            "Create the event with cudaEventCreateWithFlags(cudaEventBlockingSync); in PyTorch, "
            "torch.cuda.Event(blocking=True)."};
  }
  if (sleeps_in_process >= kSeveral) {
    return {"set_elsewhere",
            "Other waits of this process sleep, so blocking sync is set for another device, context or event, but not "
            "for these waits."};
  }
  if (spinning.yields)
    return {"yielding",
            "It yields as it spins (cudaDeviceScheduleYield), which frees the core only if another thread wants it."};
  return {
      "not_set",
      "If the program does enable blocking sync, that call failed, or ran before cudaSetDevice selected this device."};
}

}  // namespace

std::optional<Observation> find_spin_wait(const Trace& trace, const Names& names,
                                          const std::vector<DeviceGaps>& devices) {
  std::vector<Interval> span;
  for (const DeviceGaps& device : devices) span.insert(span.end(), device.span.begin(), device.span.end());
  span = merged(std::move(span));
  const Ns elapsed = covered(span, kAllTime);
  const StagingStarts staging = staging_starts(trace);
  Ns cpu = 0;
  Spinning worst;
  ThreadId spinner = ThreadId::kNone;
  std::map<int64_t, int64_t> sleeps_by_process;
  for (const ThreadId id : thread_ids(trace)) {
    Spinning spinning = spinning_of(trace, names, trace[id], span, staging);
    cpu += spinning.cpu;
    sleeps_by_process[trace[id].pid] += spinning.sleeps;
    if (spinning.cpu <= worst.cpu) continue;
    worst = std::move(spinning);
    spinner = id;
  }
  if (cpu < kLeastSpinning || worst.cpu < elapsed / 5) return std::nullopt;

  const Ns each = worst.cpu / std::max<int64_t>(1, worst.waits);
  Actor actor = actor_of(trace, spinner);
  actor.call = heaviest(worst.by_call).first;
  const SpinReason reason = reason_for(worst, actor.call, sleeps_by_process[actor.pid]);
  Observation observation = observation_of(kSpinWait);
  observation.summary = fmt::format("Spinning in {} burns {} of CPU time ({} of a core).", actor.call,
                                    duration_text(cpu), percent_text(share_of(cpu, elapsed)));
  observation.headline = each >= kLongWait && worst.cpu * 2 >= elapsed && std::ranges::none_of(devices, has_stalls);
  observation.cost_ns = cpu;
  observation.culprit = actor;
  observation.evidence = {fmt::format("{} stays on the CPU through {} of about {}.", thread_text(actor),
                                      count_text(worst.waits, "wait"), duration_text(each, 2)),
                          reason.evidence};
  observation.fix = reason.fix;
  if (each < kLongWait) {
    observation.fix += " With waits this short, keep a step queued ahead, or waking up will leave gaps.";
  } else {
    observation.fix += " Each wait then ends up to half a millisecond late, unless the next step is already queued.";
  }
  observation.figures = {{"cpu_ns", cpu},
                         {"core_share", share_of(cpu, elapsed)},
                         {"wait_count", worst.waits},
                         {"mean_wait_ns", each},
                         {"reason", reason.id}};
  return observation;
}

}  // namespace gapscope
