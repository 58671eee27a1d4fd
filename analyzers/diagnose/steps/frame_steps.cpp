#include <fmt/core.h>

#include <numeric>

#include "analyzers/diagnose/steps/signs.h"
#include "collectors/support/statistics.h"
#include "collectors/support/text.h"

namespace gapscope {
namespace {

enum class Side : uint8_t { kUnknown, kInside, kOutside };

// A stack sample taken just before a place's first launch, or just after its last, credits the wrong kernel to it.
Side side_by(int64_t inside, int64_t all) {
  if (all < 2) return Side::kUnknown;
  return inside * 5 >= all * 4 ? Side::kInside : inside * 10 <= all ? Side::kOutside : Side::kUnknown;
}

// A kernel that is mostly launched elsewhere may come inside the place too, so a few do not end a run.
int64_t least_between_runs(std::vector<int64_t> distances) {
  std::ranges::sort(distances);
  int64_t rest = std::accumulate(distances.begin(), distances.end(), int64_t{0}) / 4;
  for (const int64_t distance : distances) {
    if ((rest -= distance) < 0) return distance / 3 + 1;
  }
  return 1;
}

const Thread* main_python_launcher(const Trace& trace, const Names& names, const Device& device) {
  std::vector<size_t> launches(trace.threads.size());
  for (const GpuWork& work : device.work) {
    if (work.launcher != ThreadId::kNone && work.computes()) ++launches[static_cast<size_t>(work.launcher)];
  }
  std::map<const Thread*, size_t> with_frames;
  for (size_t id = 0; id < launches.size(); ++id) {
    if (launches[id] > 0 && !trace.threads[id].sightings.empty() && !names.runs_backward(static_cast<ThreadId>(id)))
      with_frames[&trace.threads[id]] = launches[id];
  }
  return heaviest(with_frames).first;
}

}  // namespace

FrameSteps::FrameSteps(const Trace& trace, const Names& names, const Device& device) : trace_(trace), names_(names) {
  if (std::ranges::all_of(trace.threads, [](const Thread& thread) { return thread.sightings.empty(); })) return;
  thread_ = main_python_launcher(trace, names, device);
  if (thread_ == nullptr) return;
  std::map<KernelName, uint32_t> kernels;
  for (const GpuWork& work : device.work) {
    if (work.launcher != ThreadId::kNone && trace[work.launcher].pid == thread_->pid)
      launches_.push_back(
          {*trace.launch_of(work), kernels.try_emplace(KernelName::of(work), kernels.size()).first->second});
  }
  kernel_count_ = kernels.size();
  std::ranges::stable_sort(launches_, {}, [](const Launch& launch) { return launch.call.start; });
  // A graph that is timed by node is still one launch.
  const auto same_call = [](const Launch& a, const Launch& b) { return a.call == b.call; };
  launches_.erase(std::unique(launches_.begin(), launches_.end(), same_call), launches_.end());
  auto next = thread_->sightings.begin();
  for (const Launch& launch : launches_) {
    const auto first = next;
    while (next != thread_->sightings.end() && next->end <= launch.call.end) ++next;
    if (next != first) votes_.push_back({next[-1].stack, launch.kernel});
  }
}

std::vector<bool> FrameSteps::stacks_where(const auto& holds) const {
  std::vector<bool> found(trace_.stacks.size());
  for (size_t id = 1; id < found.size(); ++id) found[id] = holds(static_cast<StackId>(id), found);
  return found;
}

Steps FrameSteps::runs_in(const std::vector<bool>& place, Steps steps) const {
  std::vector<std::pair<int64_t, int64_t>> tallies(kernel_count_);
  for (const Vote& vote : votes_) {
    tallies[vote.kernel].first += place[static_cast<size_t>(vote.stack)] ? 1 : 0;
    ++tallies[vote.kernel].second;
  }
  std::vector<int64_t> insiders;   // as places in launches_
  std::vector<int64_t> distances;  // in launches from outside, before each of those
  int64_t outsiders = 0;
  for (int64_t i = 0; i < std::ssize(launches_); ++i) {
    const Side side = std::apply(side_by, tallies[launches_[i].kernel]);
    outsiders += side == Side::kOutside ? 1 : 0;
    if (side != Side::kInside) continue;
    distances.push_back(insiders.empty() ? 0 : outsiders);
    insiders.push_back(i);
    outsiders = 0;
  }
  const int64_t least = least_between_runs(distances);
  std::vector<int64_t> places;
  for (size_t i = 0; i < insiders.size(); ++i) {
    const Interval& call = launches_[insiders[i]].call;
    if (i == 0 || distances[i] >= least) {
      places.push_back(insiders[i]);
      steps.starts.push_back(call.start);
    }
    if (steps.marks_ends()) steps.starts.back() = call.end;
  }
  // The thread cannot have come back to the place more often than there are steps.
  int64_t returns = 0;
  bool was_inside = false;
  for (const Vote& vote : votes_) {
    const bool inside = place[static_cast<size_t>(vote.stack)];
    returns += inside && !was_inside ? 1 : 0;
    was_inside = inside;
  }
  const bool spans_the_loop = !places.empty() && (places.back() - places.front()) * 2 >= std::ssize(launches_);
  return returns * 4 <= std::ssize(places) * 5 && spans_the_loop && are_even(places) ? steps : Steps{};
}

Steps FrameSteps::by_optimizer() const {
  if (votes_.empty()) return {};
  return runs_in(stacks_where([&](StackId id, const auto&) { return names_[id].landmark == Landmark::kOptimizer; }),
                 {"optimizer", Steps::Sign::kOptimizer});
}

Steps FrameSteps::by_loader() const {
  if (votes_.empty()) return {};
  return runs_in(stacks_where([&](StackId id, const auto&) { return names_[id].task == Task::kLoader; }),
                 {"loader", Steps::Sign::kLoader});
}

// Follows the frames that launch most inwards, and takes the innermost loop before the program calls a library.
Steps FrameSteps::by_loop_line() const {
  if (votes_.empty()) return {};
  const StackPool& stacks = trace_.stacks;
  const auto caller_of = [&](size_t id) { return static_cast<size_t>(stacks.callers(static_cast<StackId>(id))); };
  std::vector<size_t> weights(stacks.size());
  std::vector<size_t> heaviest_callee(stacks.size());
  for (const Vote& vote : votes_) ++weights[static_cast<size_t>(vote.stack)];
  for (size_t id = stacks.size() - 1; id > 0; --id) {
    size_t& best = heaviest_callee[caller_of(id)];
    if (weights[id] > (best != 0 ? weights[best] : 0)) best = id;
    weights[caller_of(id)] += weights[id];
  }
  Steps found;
  constexpr int kMostLinesTried = 12;
  int tried = 0;
  for (size_t line = heaviest_callee[0]; line != 0 && tried < kMostLinesTried; line = heaviest_callee[line]) {
    const auto stack = static_cast<StackId>(line);
    const bool is_own = names_[stack].own == stack;
    if (names_[stack].landmark == Landmark::kModel || (!is_own && !found.starts.empty())) break;
    if (!is_own) continue;
    ++tried;
    const Frame& frame = trace_[stack].front();
    Steps steps = runs_in(stacks_where([&](StackId id, const auto& known) {
                            return id == stack || known[caller_of(static_cast<size_t>(id))];
                          }),
                          {fmt::format("{}:{}", base_name(trace_[frame.file]), frame.line), Steps::Sign::kLoopLine});
    if (steps.starts.size() * 2 > found.starts.size() * 3) found = std::move(steps);
  }
  return found;
}

}  // namespace gapscope
