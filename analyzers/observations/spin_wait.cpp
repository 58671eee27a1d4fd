#include <fmt/core.h>

#include "analyzers/blame/timeline.h"
#include "analyzers/findings/actors.h"
#include "analyzers/observations/rules.h"
#include "analyzers/report/phrases.h"
#include "analyzers/words/quantities.h"
#include "collectors/support/statistics.h"

namespace gapscope {

const Topic kSpinWait = {
    "spin_wait",
    "A core spins while it waits for the GPU",
    "By default a thread that waits for the GPU polls it, which keeps a CPU core fully busy. The GPU loses nothing; "
    "the "
    "machine loses a core, power, and in a container its CPU quota.",
    "The thread stays on the CPU inside synchronising calls, or in a run of query calls, for a fifth of the span or "
    "more.",
    "With blocking sync the thread sleeps in the same calls, and wakes 0.1 to 0.3 ms after the GPU has finished.",
    "Call cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync) before any other CUDA call, or wait on an event created "
    "with "
    "cudaEventBlockingSync."};

namespace {

// Beyond this, waking from a blocking wait costs only a few percent.
constexpr Ns kLongWait = 5 * kMs;

struct Spinning {
  Ns cpu = 0;
  int64_t waits = 0;
  std::map<StringId, Ns> by_call;
};

// Nothing if the trace cannot tell spinning from sleeping.
Ns cpu_time_in(const Thread& thread, const Names& names, const Interval& wait) {
  if (mostly_within(wait, thread.scheduling_known)) return time_on_cpu(thread, wait);
  if (!mostly_within(wait, thread.os_calls_known)) return 0;
  Ns cpu = wait.length();
  for (const OsCall& call : overlapping(thread.os_calls, wait))
    cpu -= names[call] == Syscall::kYield ? 0 : overlap(call, wait);
  return cpu;
}

Spinning spinning_of(const Thread& thread, const Names& names, const std::vector<Interval>& span) {
  Spinning spinning;
  for (const Interval& piece : span) {
    const CudaCall* last_query = nullptr;
    for (const CudaCall& call : overlapping(thread.cuda_calls, piece)) {
      const Api api = names[call];
      const bool polls = api == Api::kQuery && last_query != nullptr && call.start - last_query->end < kBrief / 5;
      const Interval wait = intersect({polls ? last_query->end : call.start, call.end}, piece);
      if (api == Api::kQuery && !polls) ++spinning.waits;
      last_query = api == Api::kQuery ? &call : nullptr;
      const bool blocks = (api == Api::kSync || api == Api::kBlockingCopy) && wait.length() >= kBrief / 2;
      if (!blocks && !polls) continue;
      const Ns cpu = cpu_time_in(thread, names, wait);
      if (cpu * 2 < wait.length()) continue;
      spinning.cpu += cpu;
      spinning.waits += blocks ? 1 : 0;
      spinning.by_call[call.name] += cpu;
    }
  }
  return spinning;
}

}  // namespace

std::optional<Observation> find_spin_wait(const Trace& trace, const Names& names,
                                          const std::vector<DeviceGaps>& devices) {
  std::vector<Interval> span;
  for (const DeviceGaps& device : devices) span.insert(span.end(), device.span.begin(), device.span.end());
  span = merged(std::move(span));
  const Ns elapsed = covered(span, kAllTime);
  Ns cpu = 0;
  Spinning worst;
  ThreadId spinner = ThreadId::kNone;
  for (const ThreadId id : thread_ids(trace)) {
    Spinning spinning = spinning_of(trace[id], names, span);
    cpu += spinning.cpu;
    if (spinning.cpu <= worst.cpu) continue;
    worst = std::move(spinning);
    spinner = id;
  }
  if (cpu < 20 * kMs || worst.cpu * 5 < elapsed) return std::nullopt;

  const Ns each = worst.cpu / std::max<int64_t>(1, worst.waits);
  Actor actor = actor_of(trace, spinner);
  actor.call = trace[heaviest(worst.by_call).first];
  Observation observation{std::string(kSpinWait.id), std::string(kSpinWait.title)};
  observation.summary = fmt::format("Spinning in {} burns {} of CPU time ({} of a core).", actor.call,
                                    duration_text(cpu), percent_text(share_of(cpu, elapsed)));
  observation.headline = each >= kLongWait && worst.cpu * 2 >= elapsed;
  observation.cost_ns = cpu;
  observation.culprit = actor;
  observation.evidence = {fmt::format("{} stays on the CPU through {} of about {}.", thread_text(actor),
                                      count_text(worst.waits, "wait"), duration_text(each, 2))};
  observation.fix = kSpinWait.fix;
  if (each < kLongWait)
    observation.fix += " With waits this short, keep a step queued ahead, or waking up will leave gaps.";
  observation.figures = {
      {"cpu_ns", cpu}, {"core_share", share_of(cpu, elapsed)}, {"wait_count", worst.waits}, {"mean_wait_ns", each}};
  return observation;
}

}  // namespace gapscope
