#include "analyzers/diagnose/observations/spinning.h"

#include "analyzers/diagnose/blame/host_walk.h"
#include "analyzers/diagnose/index/timeline.h"
#include "collectors/support/statistics.h"

namespace gapscope {
namespace {

// A shorter call found the GPU done, or nearly.
constexpr Ns kShortestWait = kNegligible;
// Queries this close together have no work between them.
constexpr Ns kPollingInterval = 20 * kUs;

// Nothing if the trace cannot tell spinning from sleeping.
std::optional<Ns> cpu_time_in(const Thread& thread, const Names& names, const Interval& wait) {
  if (mostly_within(wait, thread.scheduling_known)) return time_on_cpu(thread, wait);
  if (!mostly_within(wait, thread.os_calls_known)) return std::nullopt;
  Ns cpu = wait.length();
  for (const OsCall& call : overlapping(thread.os_calls, wait)) {
    cpu -= names[call] == Syscall::kYield ? 0 : overlap(call, wait);
  }
  return cpu;
}

bool makes_call(const Thread& thread, const Names& names, const Interval& wait, Syscall kind) {
  const auto calls = overlapping(thread.os_calls, wait);
  return std::any_of(calls.begin(), calls.end(), [&](const OsCall& call) { return names[call] == kind; });
}

void add_wait(Spinning& spinning, std::map<StringId, Ns>& by_call, const Thread& thread, const Names& names,
              const CudaCall& call, const Interval& wait) {
  const auto cpu = cpu_time_in(thread, names, wait);
  if (!cpu) return;
  if (*cpu * 2 >= wait.length()) {
    spinning.cpu += *cpu;
    spinning.waits += names[call] == Api::kQuery ? 0 : 1;
    spinning.last_spin = wait.start;
    spinning.yields = spinning.yields || makes_call(thread, names, wait, Syscall::kYield);
    by_call[call.name] += *cpu;
  } else if (makes_call(thread, names, wait, Syscall::kSemaphore)) {  // and was not merely preempted
    ++spinning.sleeps;
    spinning.first_sleep = std::min(spinning.first_sleep, wait.start);
  }
}

// The outermost query call in the stack, if there is one.
StringId query_in(const Trace& trace, const Names& names, StackId stack) {
  StringId query = StringId::kEmpty;
  for (const Frame& frame : trace[stack]) query = names.api_of(frame.symbol) == Api::kQuery ? frame.symbol : query;
  return query;
}

// nsys leaves cudaStreamQuery out by default, so a loop around it shows only in the samples' stacks.
void add_sampled_polling(Spinning& spinning, const Trace& trace, const Names& names, const Thread& thread,
                         const std::vector<Interval>& span) {
  constexpr size_t kUnwoundDepth = 3;  // most samples have only their innermost frame
  constexpr int64_t kFewestSamples = 5;
  const auto polls = [&](const Sample& sample) { return query_in(trace, names, sample.stack) != StringId::kEmpty; };
  if (thread.cuda_calls.empty() || std::ranges::none_of(thread.samples, polls)) return;
  std::map<StackId, int64_t> stacks;
  Ns between_calls = 0;
  int64_t stretches = 0;
  for (const Interval& piece : span) {
    partition(
        thread.cuda_calls, piece, [](const CudaCall&, const Interval&) {},
        [&](const Interval& between) {
          if (between.length() < kShortestWait) return;
          between_calls += time_on_cpu(thread, between);
          ++stretches;
          for (const Sample& sample : samples_in(thread, between)) ++stacks[sample.stack];
        });
  }
  int64_t unwound = 0;
  std::map<StringId, int64_t> queries;
  for (const auto& [stack, count] : stacks) {
    if (trace[stack].size() < kUnwoundDepth) continue;
    unwound += count;
    if (const StringId query = query_in(trace, names, stack); query != StringId::kEmpty) queries[query] += count;
  }
  const auto [query, count] = heaviest(queries);
  if (count < kFewestSamples || count * 2 < unwound) return;
  const auto cpu =
      static_cast<Ns>(static_cast<double>(between_calls) * static_cast<double>(count) / static_cast<double>(unwound));
  spinning.cpu += cpu;
  spinning.waits += stretches;
  spinning.by_call[trace[query]] += cpu;
}

}  // namespace

StagingStarts staging_starts(const Trace& trace) {
  StagingStarts starts;
  for (const Device& device : trace.devices) {
    Ns busy_until = -kForever;
    for (const GpuWork& work : device.work) {
      if (work.pageable && work.size > kTinyCopyBytes)
        starts.emplace(trace.launch_of(work), std::min(busy_until, work.start));
      busy_until = std::max(busy_until, work.end);
    }
  }
  return starts;
}

Spinning spinning_of(const Trace& trace, const Names& names, const Thread& thread, const std::vector<Interval>& span,
                     const StagingStarts& staging) {
  Spinning spinning;
  std::map<StringId, Ns> by_call;
  for (const Interval& piece : span) {
    const CudaCall* last_query = nullptr;
    for (const CudaCall& call : overlapping(thread.cuda_calls, piece)) {
      const Api api = names[call];
      if (api != Api::kQuery && api != Api::kSync && api != Api::kBlockingCopy) {
        last_query = nullptr;
        continue;
      }
      const bool polls = api == Api::kQuery && last_query != nullptr && call.start - last_query->end < kPollingInterval;
      const auto staged = api == Api::kBlockingCopy ? staging.find(&call) : staging.end();
      const Ns end = staged == staging.end() ? call.end : std::min(call.end, staged->second);
      const Interval wait = intersect({polls ? last_query->end : call.start, end}, piece);
      if (api == Api::kQuery && !polls) ++spinning.waits;
      last_query = api == Api::kQuery ? &call : nullptr;
      const bool blocks = api != Api::kQuery && wait.length() >= kShortestWait;
      if (blocks || polls) add_wait(spinning, by_call, thread, names, call, wait);
    }
  }
  for (const auto& [call, cpu] : by_call) spinning.by_call[trace[call]] = cpu;
  add_sampled_polling(spinning, trace, names, thread, span);
  return spinning;
}

}  // namespace gapscope
