#include "analyzers/diagnose/index/task_stretches.h"

#include <tuple>
#include <utility>

#include "analyzers/diagnose/index/timeline.h"
#include "analyzers/diagnose/index/whereabouts.h"

namespace gapscope {
namespace {

using Stretch = TaskStretches::Stretch;

void add_ranges(const Trace& trace, const Names& names, ThreadId id, std::vector<Stretch>& stretches) {
  for (const Range& range : trace[id].ranges) {
    if (const Task task = names.task_of(range); has_many_parts(task))
      stretches.push_back({range, task, {id, range.name}});
  }
}

void add_sightings(const Trace& trace, const Names& names, ThreadId id, std::vector<Stretch>& stretches) {
  Task last = Task::kUntold;
  for (const Sighting& sighting : trace[id].sightings) {
    const Task task = names[sighting.stack].task;
    const bool goes_on = std::exchange(last, task) == task;
    if (!cause_of_task(task)) continue;
    const Interval reach = reach_of(trace[id], sighting);
    if (!goes_on) stretches.push_back({reach, task, {id}});
    stretches.back().end = reach.end;
  }
}

void add_graph_captures(const Trace& trace, const Names& names, ThreadId id, std::vector<Stretch>& stretches) {
  const CudaCall* begin = nullptr;
  for (const CudaCall& call : trace[id].cuda_calls) {
    const Api api = names[call];
    if (api == Api::kBeginCapture && begin == nullptr) begin = &call;
    if (api == Api::kBuildGraph) stretches.push_back({call, Task::kCapture, hop_in(trace, id, call)});
    if (api != Api::kEndCapture || begin == nullptr) continue;
    stretches.push_back({{begin->start, call.end}, Task::kCapture, hop_in(trace, id, *begin)});
    begin = nullptr;
  }
}

// Of equal tasks the outermost keeps the time, which is the one that the program called.
std::vector<Stretch> without_overlaps(std::vector<Stretch> all) {
  std::ranges::stable_sort(
      all, [](const Stretch& a, const Stretch& b) { return std::tie(b.task, a.start) < std::tie(a.task, b.start); });
  std::vector<Stretch> flat;
  std::vector<Interval> taken;
  for (auto next = all.begin(); next != all.end();) {
    Ns reached = -kForever;
    for (const Task task = next->task; next != all.end() && next->task == task; ++next) {
      if (next->end <= reached) continue;
      for (const Interval& free : subtract({{std::max(next->start, reached), next->end}}, taken))
        flat.push_back({free, task, next->owner});
      reached = next->end;
    }
    taken = merged({flat.begin(), flat.end()});
  }
  std::ranges::sort(flat, {}, &Stretch::start);
  return flat;
}

}  // namespace

TaskStretches::TaskStretches(const Trace& trace, const Names& names) {
  for (const ThreadId id : thread_ids(trace)) {
    auto& stretches = threads_.emplace_back();
    add_ranges(trace, names, id, stretches);
    add_sightings(trace, names, id, stretches);
    add_graph_captures(trace, names, id, stretches);
    none_ = none_ && stretches.empty();

    auto& uses = cache_uses_.emplace_back();
    std::ranges::copy_if(trace[id].os_calls, std::back_inserter(uses),
                         [&](const OsCall& call) { return names.file_of(call) == FileKind::kCompilerCache; });
    all_cache_uses_.insert(all_cache_uses_.end(), uses.begin(), uses.end());
  }
  all_cache_uses_ = merged(std::move(all_cache_uses_));
  share_compilations(trace);
  for (auto& stretches : threads_) stretches = without_overlaps(std::move(stretches));
}

// A thread that helps with another's compilation counts as compiling for the whole of it.
void TaskStretches::share_compilations(const Trace& trace) {
  std::map<int64_t, std::vector<Stretch*>> by_process;
  for (const ThreadId id : thread_ids(trace)) {
    for (Stretch& stretch : threads_[static_cast<size_t>(id)]) {
      if (stretch.task == Task::kCompile) by_process[trace[id].pid].push_back(&stretch);
    }
  }
  for (auto& [pid, all] : by_process) {
    std::ranges::stable_sort(all, {}, &Stretch::start);
    const Stretch* outer = all.front();
    for (Stretch* next : all) {
      if (next->end > outer->end) outer = next;
      *next = *outer;
    }
  }
}

}  // namespace gapscope
