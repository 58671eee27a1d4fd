#include "analyzers/diagnose/gaps/steps.h"

#include <cctype>
#include <map>
#include <set>
#include <tuple>
#include <unordered_map>

#include "analyzers/diagnose/gaps/work_steps.h"
#include "analyzers/diagnose/names/tasks.h"
#include "collectors/support/statistics.h"
#include "collectors/support/text.h"

namespace gapscope {
namespace {

// "ProfilerStep#12" and "ProfilerStep#13" are one range.
std::string without_numbers(std::string name) {
  const auto is_digit = [](unsigned char c) { return std::isdigit(c) != 0; };
  name.erase(std::unique(name.begin(), name.end(), [&](char a, char b) { return is_digit(a) && is_digit(b); }),
             name.end());
  std::replace_if(name.begin(), name.end(), is_digit, '#');
  name.erase(name.find_last_not_of(" #_:=-") + 1);
  return name;
}

bool sounds_like_a_step(std::string_view range) {
  const std::string name = lower_case(range);
  const auto has = [&](const char* word) { return name.find(word) != std::string::npos; };
  return has("step") || has("iter") || has("batch") || has("frame");
}

struct Repeats {
  std::vector<Ns> starts;
  Ns covered = 0;
  Ns end = -kForever;
  bool compiles = false;
};

std::map<std::string, Repeats> repeats_on(const Trace& trace, const Thread& thread, const std::vector<Interval>& span) {
  std::map<std::string, Repeats> by_name;
  std::unordered_map<StringId, Repeats*> by_id;
  Ns compiled = -kForever;
  for (const Range& range : thread.ranges) {
    if (range.kind != RangeKind::kAnnotation || trace[range.name].starts_with(kMarkerPrefix)) continue;
    Repeats*& repeats = by_id[range.name];
    if (repeats == nullptr) {
      repeats = &by_name[without_numbers(trace[range.name])];
      repeats->compiles = classify_range(trace[range.name]) == Task::kCompile;
    }
    // A compiler's ranges are named after the step function, but are no steps.
    if (repeats->compiles) compiled = std::max(compiled, range.end);
    if (range.start < std::max(repeats->end, compiled)) continue;
    repeats->starts.push_back(range.start);
    repeats->covered += covered(span, range);
    repeats->end = range.end;
  }
  std::erase_if(by_name, [](const auto& entry) { return entry.second.starts.size() < kFewestSteps; });
  return by_name;
}

// Prefers a range that fills the loop and is named like a step, then one that repeats often enough to count with,
// then the outermost. The host may run far ahead of the GPU, so ranges are measured against the time of the launches.
Steps steps_from_ranges(const Trace& trace, const Device& device) {
  if (std::ranges::all_of(trace.threads, [](const Thread& thread) { return thread.ranges.empty(); })) return {};
  std::set<ThreadId> launchers;
  ThreadId last = ThreadId::kNone;
  Interval launching = kNoTime;
  for (const GpuWork& work : device.work) {
    if (work.launcher != last && work.launcher != ThreadId::kNone) launchers.insert(last = work.launcher);
    const Ns time = launch_time(trace, work);
    launching = hull(launching, {time, time});
  }
  Steps best;
  std::tuple<bool, bool, Ns> best_rank{};
  for (const ThreadId launcher : launchers) {
    for (auto& [name, repeats] : repeats_on(trace, trace[launcher], {launching})) {
      const Ns reach = overlap({repeats.starts.front(), repeats.end}, launching);
      if (reach < launching.length() / 3) continue;
      const bool fills_loop = repeats.covered >= reach / 2;
      const std::tuple rank{fills_loop && sounds_like_a_step(name), repeats.starts.size() >= 8, repeats.covered};
      if (rank <= best_rank) continue;
      best_rank = rank;
      best = {name, true, std::move(repeats.starts)};
    }
  }
  return best;
}

}  // namespace

Steps find_steps(const Trace& trace, const DeviceGaps& device) {
  Steps steps = steps_from_ranges(trace, *device.device);
  if (steps.starts.empty()) steps = steps_from_work(trace, *device.device);
  steps.typical_ns = median(differences(steps.starts));
  return steps;
}

std::vector<Ns> starts_on_gpu(const Trace& trace, const Device& device, const Steps& steps) {
  std::vector<Ns> starts(steps.starts.size(), kForever);
  Interval current;
  int64_t begun = 0;
  for (const GpuWork& work : device.work) {
    if (const Ns launched = launch_time(trace, work); !current.contains(launched)) {
      begun = steps.begun_by(launched, begun);
      current = {begun > 0 ? steps.starts[begun - 1] : -kForever,
                 begun < std::ssize(starts) ? steps.starts[begun] : kForever};
    }
    if (begun > 0) starts[begun - 1] = std::min(starts[begun - 1], work.start);
  }
  for (size_t i = starts.size(); i-- > 1;) starts[i - 1] = std::min(starts[i - 1], starts[i]);
  return starts;
}

}  // namespace gapscope
