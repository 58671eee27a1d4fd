#include "analyzers/diagnose/findings/base_rates.h"

#include <fmt/core.h>

#include "analyzers/diagnose/cases/actors.h"
#include "analyzers/diagnose/index/timeline.h"
#include "analyzers/report/phrases.h"
#include "analyzers/report/words/quantities.h"
#include "collectors/support/statistics.h"

namespace gapscope {
namespace {

constexpr size_t kGapsWeighed = 32;
constexpr size_t kMostBystanders = 3;

std::vector<Interval> longest_gaps(const Tally& tally) {
  std::vector<Interval> gaps;
  for (const auto& example : tally.examples) {
    const bool is_long = example.length() >= std::max(kMs / 2, tally.examples.front().length() / 10);
    if (is_long && gaps.size() < kGapsWeighed && std::find(gaps.begin(), gaps.end(), example.gap) == gaps.end()) {
      gaps.push_back(example.gap);
    }
  }
  return gaps;
}

// What a thread did during one gap that could be mistaken for its cause.
struct Suspect {
  Cause cause;
  StringId call;
  bool lines_up;  // it ended as the gap did
};

std::optional<Suspect> suspect_in(const IndexedTrace& index, const Thread& thread, const Interval& gap) {
  const auto ends_with_gap = [&](Ns end) { return end <= gap.end && gap.end - end <= kWakeLatency; };
  const auto substantial = [&](const Interval* event) {
    return event != nullptr && overlap(*event, gap) * 4 >= gap.length();
  };
  if (const CudaCall* call = longest_in(thread.cuda_calls, gap); substantial(call)) {
    if (index.names[*call] != Api::kAlloc) return std::nullopt;
    return Suspect{Cause::kCudaAlloc, call->name, ends_with_gap(call->end)};
  }
  if (const OsCall* call = longest_in(thread.os_calls, gap); substantial(call)) {
    const Syscall kind = index.names[*call];
    if (kind == Syscall::kFile || kind == Syscall::kWrite)
      return Suspect{Cause::kFileIo, call->name, ends_with_gap(call->end)};
  }
  if (time_on_cpu(thread, gap) * 2 < gap.length()) return std::nullopt;
  const OffCpu* off = event_at(thread.off_cpu, gap.end);
  return Suspect{Cause::kHostCompute, StringId::kEmpty, off != nullptr && ends_with_gap(off->start)};
}

// The share of a thread's time in this activity during which the GPU was working.
double share_outside_gaps(const Thread& thread, const Suspect& suspect, const DeviceGaps& device) {
  const Interval span{device.span.front().start, device.span.back().end};
  Ns total = 0;
  Ns idle = 0;
  const auto add = [&](const Interval& part) {
    total += part.length();
    idle += covered(device.gaps, part);
  };
  const auto add_named = [&](const auto& call, const Interval& part) {
    if (call.name == suspect.call) add(part);
  };
  const auto skip = [](const auto&...) {};
  if (suspect.cause == Cause::kHostCompute) partition(thread.off_cpu, span, skip, add);
  if (suspect.cause == Cause::kFileIo) partition(thread.os_calls, span, add_named, skip);
  if (suspect.cause == Cause::kCudaAlloc) partition(thread.cuda_calls, span, add_named, skip);
  return 1 - share_of(idle, total);
}

std::optional<Alternative> rule_out(const IndexedTrace& index, ThreadId id, const std::vector<Interval>& gaps,
                                    const DeviceGaps& device) {
  std::map<std::pair<Cause, StringId>, int64_t> present;
  int64_t lined_up = 0;
  int64_t active = 0;
  for (const Interval& gap : gaps) {
    const auto suspect = suspect_in(index, index.trace[id], gap);
    if (!suspect) continue;
    ++present[{suspect->cause, suspect->call}];
    ++active;
    lined_up += suspect->lines_up ? 1 : 0;
  }
  if (active * 3 < std::ssize(gaps)) return std::nullopt;
  const auto [cause, call] = heaviest(present).first;
  const double outside = share_outside_gaps(index.trace[id], {cause, call, false}, device);
  std::vector<std::string> reasons;
  if (lined_up * 2 <= active)
    reasons.push_back(fmt::format("it ends when the gap does in {} of {} cases", lined_up, active));
  if (outside >= 0.2) reasons.push_back(fmt::format("the GPU is busy during {} of it", percent_text(outside)));
  if (reasons.empty()) reasons.emplace_back("it is not in the chain of waits");
  return Alternative{std::string(id_of(cause)),
                     fmt::format("{} on {} ({})", call != StringId::kEmpty ? index.trace[call] : "computing",
                                 thread_text(actor_of(index.trace, id)), list_text(reasons))};
}

std::optional<Alternative> rule_out_profiler(const IndexedTrace& index, const std::vector<Interval>& gaps) {
  Ns lost = 0;
  Ns overhead = 0;
  bool recorded = false;
  for (const Interval& gap : gaps) lost += gap.length();
  for (const ThreadId id : thread_ids(index.trace)) {
    for (const auto& pause : index.pauses.of_thread(id)) {
      if (pause.kind != PauseKind::kProfiler) continue;
      recorded = true;
      for (const Interval& gap : gaps) overhead += overlap(pause, gap);
    }
  }
  if (!recorded || overhead * 10 > lost) return std::nullopt;
  return Alternative::of(Cause::kProfilerOverhead,
                         "the profiler (its recorded overhead does not account for these gaps)");
}

std::optional<Alternative> look_alike_of(const Tally& tally) {
  switch (tally.main_basis()) {
    case Basis::kAllStopped:
      return Alternative::of(Cause::kGcPause, "garbage collection (no thread runs during the gaps)");
    case Basis::kCpuTaken: return Alternative::of(Cause::kCpuThrottled, "a CPU quota (another thread takes the CPU)");
    case Basis::kFewSamples:
      return Alternative::of(Cause::kHostCompute, "the program's own code (it has too few CPU samples)");
    case Basis::kOnGrid:
      if (!tally.tick) return std::nullopt;
      return Alternative::of(Cause::kInputWait, "late input (it would not arrive exactly on scheduler ticks)");
    case Basis::kQueuedInTime:
    case Basis::kLateStart: return Alternative::of(Cause::kLaunchBound, "a late launch (the work was already queued)");
    default: return std::nullopt;
  }
}

std::optional<std::string> call_base_rate(const IndexedTrace& index, const Tally& tally, const DeviceGaps& device) {
  const ThreadId id = tally.main_thread();
  if (id == ThreadId::kNone || tally.main_basis() != Basis::kInCall) return std::nullopt;
  const StringId name = tally.main_call();
  const Ns slow = std::max(kMs, typical_example(tally).length() / 4);
  int64_t calls = 0;
  int64_t in_gaps = 0;
  const Ns under_way = device.warm_up.end;
  const Interval phase = intersect({device.span.front().start, device.span.back().end},
                                   tally.in_warm_up() ? Interval{-kForever, under_way} : Interval{under_way, kForever});
  const auto count = [&](const auto& events) {
    for (const auto& call : overlapping(events, phase)) {
      if (call.name != name || call.length() < slow) continue;
      ++calls;
      in_gaps += covered(device.gaps, call) * 4 >= call.length() ? 1 : 0;
    }
  };
  count(index.trace[id].os_calls);
  count(index.trace[id].cuda_calls);
  if (calls < 2 || !is_most_of(in_gaps, calls)) return std::nullopt;
  return fmt::format("The GPU went idle in {} of this thread's {} slow {} calls.", in_gaps, calls, index.trace[name]);
}

std::optional<std::string> counter_base_rate(const Counter& counter, const std::vector<Interval>& gaps) {
  struct Mean {
    double sum = 0;
    double time = 0;
    double value() const { return share_of(sum, time); }
  };
  if (gaps.size() < 3) return std::nullopt;
  Mean during;
  Mean otherwise;
  size_t raised = 0;
  // Only from the first gap to the last: another phase of the program differs in everything.
  for (const auto& reading : overlapping(counter.readings, hull(gaps.front(), gaps.back()))) {
    Mean& mean = covered(gaps, reading) > 0 ? during : otherwise;
    mean.sum += reading.value * static_cast<double>(reading.length());
    mean.time += static_cast<double>(reading.length());
  }
  for (const Interval& gap : gaps) {
    const auto readings = overlapping(counter.readings, gap);
    const auto high = [&](const auto& reading) { return reading.value > 3 * otherwise.value(); };
    raised += std::any_of(readings.begin(), readings.end(), high) ? 1 : 0;
  }
  if (otherwise.time == 0 || raised * 4 < gaps.size() * 3) return std::nullopt;
  const auto text = [](double value) {
    return value < 1000 ? fmt::format("{:.3g}", value) : number_text(std::llround(value));
  };
  return fmt::format("Across the machine, the counter for {} averages {} {} around these gaps and {} between them.",
                     counter.name, text(during.value()), counter.unit, text(otherwise.value()));
}

}  // namespace

std::vector<Alternative> alternatives_to(const IndexedTrace& index, const Tally& tally, const DeviceGaps& device) {
  std::vector<Alternative> alternatives;
  const auto gaps = longest_gaps(tally);
  if (gaps.empty() || is_routine(tally.cause)) return alternatives;
  // If no cause was found, no alternative can be ruled out in its favour.
  if (tally.cause != Cause::kUnknown) {
    const auto& hops = typical_example(tally).chain.hops();
    for (const ThreadId id : thread_ids(index.trace)) {
      const auto involves = [&](const auto& example) { return example.chain.contains(id); };
      // Collectors, compilers and teams compute on several threads.
      const bool has_helpers = (tally.cause == Cause::kGcPause && tally.main_basis() == Basis::kParked) ||
                               tally.cause == Cause::kJitCompile || index.names.is_in_team(id);
      const bool outsider = index.names[id] != Role::kProgram ||
                            (!hops.empty() && index.trace[id].pid != index.trace[hops[0].thread].pid);
      if (outsider || std::any_of(tally.examples.begin(), tally.examples.end(), involves)) continue;
      const auto alternative = alternatives.size() < kMostBystanders ? rule_out(index, id, gaps, device) : std::nullopt;
      if (alternative && !(has_helpers && alternative->cause == id_of(Cause::kHostCompute)))
        alternatives.push_back(*alternative);
    }
  }
  if (const auto look_alike = look_alike_of(tally)) alternatives.push_back(*look_alike);
  if (const auto profiler = tally.cause != Cause::kProfilerOverhead ? rule_out_profiler(index, gaps) : std::nullopt) {
    alternatives.push_back(*profiler);
  }
  return alternatives;
}

std::vector<std::string> base_rate_evidence(const IndexedTrace& index, const Tally& tally, const DeviceGaps& device) {
  std::vector<std::string> sentences;
  if (const auto sentence = call_base_rate(index, tally, device)) sentences.push_back(*sentence);
  if (is_routine(tally.cause)) return sentences;  // its gaps are everywhere
  const auto gaps = merged(longest_gaps(tally));
  for (const Counter& counter : index.trace.counters) {
    if (const auto sentence = counter_base_rate(counter, gaps)) sentences.push_back(*sentence);
  }
  return sentences;
}

}  // namespace gapscope
