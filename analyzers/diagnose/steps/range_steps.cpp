#include <charconv>
#include <map>
#include <set>
#include <tuple>
#include <unordered_map>

#include "analyzers/diagnose/steps/signs.h"
#include "collectors/support/text.h"

namespace gapscope {
namespace {

constexpr size_t kEnoughToCountWith = 8;

struct Repeats {
  std::vector<Ns> starts;
  std::vector<Ns> ends;
  Ns covered = 0;
  double units = 0;
  RangeKind kind = RangeKind::kAnnotation;
  Task task = Task::kUntold;
};

bool sounds_like_a_step(std::string_view range) {
  const std::string name = lower_case(range);
  return holds(name, "step") || holds(name, "iter") || holds(name, "batch") || holds(name, "frame");
}

// Collectives, operators and compiled regions come once a layer.
bool is_a_librarys(std::string_view range) {
  return holds(lower_case(range), "nccl") || holds(range, "aten::") || holds(range, "autograd::") ||
         holds(range, "Compiled") || range.starts_with("cublas") || range.starts_with(kPhasePrefix);
}

// XLA names the range of each compiled function "XlaModule:#hlo_module=jit_step,program_id=12#".
std::string series_of(const std::string& range) {
  constexpr std::string_view kModule = "XlaModule:#hlo_module=";
  if (range.starts_with(kModule)) return range.substr(kModule.size(), range.find(',') - kModule.size());
  return range.starts_with(kStepWithUnits) ? std::string(kStepRange) : without_numbers(range);
}

double units_in(std::string_view range) {
  double units = 0;
  if (range.starts_with(kStepWithUnits))
    std::from_chars(range.data() + kStepWithUnits.size(), range.data() + range.size(), units);
  return std::isfinite(units) ? units : 0;
}

std::map<std::string, Repeats> repeats_on(const Trace& trace, const Names& names, const Thread& thread,
                                          const Interval& span) {
  std::map<std::string, Repeats> by_name;
  std::unordered_map<StringId, Repeats*> by_id;
  Ns compiled = -kForever;
  for (const Range& range : thread.ranges) {
    const bool is_own_call = range.kind == RangeKind::kPythonCall && names.innermost(range.stack).is_own &&
                             names[range.stack].landmark != Landmark::kModel;
    const std::string& name = trace[range.name];
    if (!is_own_call && (range.kind != RangeKind::kAnnotation || name.starts_with(kMarkerPrefix))) continue;
    Repeats*& repeats = by_id[range.name];
    if (repeats == nullptr) {
      const Frame& frame = trace[range.stack].front();
      repeats = &by_name[is_own_call ? std::string(base_name(trace[frame.file])) + ": " + trace[frame.symbol] + "()"
                                     : series_of(name)];
      repeats->kind = range.kind;
      repeats->task = names.task_of(range);
    }
    // A compiler's ranges are named after the step function, but are no steps.
    if (repeats->task == Task::kCompile) compiled = std::max(compiled, range.end);
    if (range.start < compiled || (!repeats->ends.empty() && range.start < repeats->ends.back())) continue;
    repeats->starts.push_back(range.start);
    repeats->ends.push_back(range.end);
    repeats->covered += overlap(span, range);
    repeats->units += units_in(name);
  }
  return by_name;
}

// Keeps the one that repeats often enough to count with, and of those the outermost.
class Choice {
 public:
  Choice(Steps& chosen, Steps::Sign sign) : chosen_(chosen), sign_(sign) {}

  void offer(const std::string& name, const Repeats& repeats) {
    const std::tuple rank{name == kStepRange, repeats.starts.size() >= kEnoughToCountWith, repeats.covered};
    if (rank <= rank_) return;
    rank_ = rank;
    chosen_ = {name, sign_};
    chosen_.starts = chosen_.marks_ends() ? repeats.ends : repeats.starts;
    if (repeats.units > 0) chosen_.units = repeats.units / static_cast<double>(repeats.starts.size());
  }

 private:
  Steps& chosen_;
  Steps::Sign sign_;
  std::tuple<bool, bool, Ns> rank_;
};

struct Launching : Interval {
  std::set<ThreadId> threads;  // with the main threads of their processes
};

Launching launching_of(const Trace& trace, const Names& names, const Device& device) {
  std::set<ThreadId> threads;
  ThreadId last = ThreadId::kNone;
  Interval when = kNoTime;
  for (const GpuWork& work : device.work) {
    if (work.launcher != last && work.launcher != ThreadId::kNone)
      threads.insert({last = work.launcher, names.process(trace[work.launcher].pid).main_thread});
    const Ns time = launch_time(trace, work);
    when = hull(when, {time, time});
  }
  return {when, std::move(threads)};
}

}  // namespace

// The host may run far ahead of the GPU, so ranges are measured against the time of the launches.
RangeSteps steps_from_ranges(const Trace& trace, const Names& names, const Device& device) {
  if (std::ranges::all_of(trace.threads, [](const Thread& thread) { return thread.ranges.empty(); })) return {};
  const Launching launching = launching_of(trace, names, device);
  using Sign = Steps::Sign;
  RangeSteps found;
  Choice named(found.named, Sign::kRange);
  Choice optimizer(found.optimizer, Sign::kOptimizer);
  Choice function(found.function, Sign::kLoopLine);
  Choice loader(found.loader, Sign::kLoader);
  Choice other(found.other, Sign::kRange);
  for (const ThreadId id : launching.threads) {
    for (const auto& [name, repeats] : repeats_on(trace, names, trace[id], launching)) {
      // These two are steps by definition, however few they are, and however short beside the start-up.
      const bool is_stated = name == "ProfilerStep" || name == kStepRange;
      if (repeats.starts.size() < 2) continue;
      const Ns reach = overlap({repeats.starts.front(), repeats.ends.back()}, launching);
      if (!is_stated && (repeats.starts.size() < kFewestSteps || reach < launching.length() / 3)) continue;
      const bool fills_loop = repeats.covered >= reach / 2;
      if (repeats.kind == RangeKind::kPythonCall) {
        if (fills_loop) function.offer(name, repeats);
      } else if (name.starts_with("Optimizer.step")) {
        optimizer.offer("optimizer", repeats);
      } else if (repeats.task == Task::kLoader) {
        loader.offer("loader", repeats);
      } else if (!is_a_librarys(name)) {
        (is_stated || (fills_loop && sounds_like_a_step(name)) ? named : other).offer(name, repeats);
      }
    }
  }
  return found;
}

}  // namespace gapscope
