#include "analyzers/gaps/work_steps.h"

#include <map>

namespace gapscope {
namespace {

constexpr size_t kMostRunsInStep = 64;
constexpr size_t kRunsCompared = 32 * kMostRunsInStep;

struct Usage {
  size_t count = 0;
  Ns busy = 0;
  Interval reach;
};
using UsageByName = std::map<StringId, Usage>;

UsageByName usage_of(const Device& device) {
  const bool any_computes = std::ranges::any_of(device.work, &GpuWork::computes);
  UsageByName usage;
  for (const GpuWork& work : device.work) {
    if (any_computes && !work.computes()) continue;
    Usage& used = usage.try_emplace(work.name, Usage{0, 0, work}).first->second;
    ++used.count;
    used.busy += work.length();
    used.reach.end = work.end;
  }
  return usage;
}

// Work that runs more rarely still, such as a periodic check, is a small part of the loop.
std::optional<StringId> rarest_real_part(const UsageByName& usage) {
  Ns busy = 0;
  for (const auto& [name, used] : usage) busy += used.busy;
  // A small kernel that also ran during set-up would make the loop seem longer than it is.
  std::pair<bool, Ns> longest;
  for (const auto& [name, used] : usage) {
    if (used.count >= kFewestSteps) longest = std::max(longest, {used.busy >= busy / 2, used.reach.length()});
  }
  struct Group {
    StringId first{};
    size_t names = 0;
    Ns busy = 0;
  };
  std::map<size_t, Group> by_count;
  for (const auto& [name, used] : usage) {
    if (used.count < kFewestSteps || used.reach.length() < longest.second / 2) continue;
    Group& group = by_count.try_emplace(used.count, Group{name}).first->second;
    ++group.names;
    group.busy += used.busy;
  }
  for (const auto& [count, group] : by_count) {
    if (group.busy >= busy / 20 || group.names >= std::max<size_t>(3, usage.size() / 10)) return group.first;
  }
  return std::nullopt;
}

// For some runs of `name`, a hash of what follows on their stream up to the next. They are taken well into the loop.
std::vector<size_t> sequels_of(const Device& device, StringId name, size_t count) {
  size_t skipped = count / 4;
  auto work = std::ranges::find_if(device.work, [&](const GpuWork& one) { return one.name == name && skipped-- == 0; });
  const StreamId stream = work->stream;
  std::vector<size_t> sequels;
  for (; work != device.work.end() && sequels.size() <= kRunsCompared; ++work) {
    if (work->stream != stream) continue;
    if (work->name == name) sequels.push_back(0);
    sequels.back() = sequels.back() * 1'000'003 + static_cast<size_t>(work->name);
  }
  sequels.pop_back();
  return sequels;
}

// A kernel may run in each layer of a network. Then the work between its runs differs, and repeats with the step.
size_t runs_in_step(const std::vector<size_t>& sequels) {
  for (size_t runs = 1; runs <= kMostRunsInStep && runs * (kFewestSteps + 1) <= sequels.size(); ++runs) {
    size_t same = 0;
    for (size_t i = runs; i < sequels.size(); ++i) same += sequels[i] == sequels[i - runs] ? 1 : 0;
    // One odd run in eight or more is sooner a periodic check than the end of a step.
    if (same * 100 >= (sequels.size() - runs) * (runs == 1 ? 73 : 90)) return runs;
  }
  return 1;
}

// Counting such a kernel is safer than counting off another's runs, which any extra run puts out of step.
std::optional<StringId> run_about(const UsageByName& usage, size_t times) {
  const auto miss = [&](const auto& entry) { return std::abs(static_cast<int64_t>(entry.second.count - times)); };
  const auto nearest = std::ranges::min_element(usage, {}, miss);
  return static_cast<size_t>(miss(*nearest)) * 20 <= times ? std::optional(nearest->first) : std::nullopt;
}

}  // namespace

Steps steps_from_work(const Trace& trace, const Device& device) {
  const UsageByName usage = usage_of(device);
  auto marker = rarest_real_part(usage);
  if (!marker) return {};
  const size_t count = usage.at(*marker).count;
  size_t runs = runs_in_step(sequels_of(device, *marker, count));
  if (const auto once_a_step = runs > 1 ? run_about(usage, count / runs) : std::nullopt) {
    marker = once_a_step;
    runs = 1;
  }
  Steps steps{trace[*marker]};
  steps.starts.reserve(usage.at(*marker).count / runs + 1);
  size_t seen = 0;
  for (const GpuWork& work : device.work) {
    if (work.name == *marker && seen++ % runs == 0) steps.starts.push_back(launch_time(trace, work));
  }
  sort_nearly_sorted(steps.starts.begin(), steps.starts.end(), std::less());
  return steps;
}

}  // namespace gapscope
