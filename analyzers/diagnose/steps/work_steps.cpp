#include <map>

#include "analyzers/diagnose/steps/signs.h"
#include "collectors/support/statistics.h"

namespace gapscope {
namespace {

constexpr size_t kMostRunsInStep = 7;
constexpr size_t kSampled = 100'000;
constexpr size_t kMostTried = 100;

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

// The median by busy time: a kernel that also ran during set-up would make the loop seem longer than it is.
Ns usual_reach(const UsageByName& usage) {
  std::map<Ns, Ns> busy_by_reach;
  Ns rest = 0;
  for (const auto& [name, used] : usage) {
    if (used.count < kFewestSteps) continue;
    busy_by_reach[used.reach.length()] += used.busy;
    rest += used.busy;
  }
  rest /= 2;
  for (const auto& [reach, busy] : busy_by_reach) {
    rest -= busy;
    if (rest < 0) return reach;
  }
  return 0;
}

// One kernel for each count, rarest first. Work that runs more rarely still, such as a periodic check, is a small part
// of the loop.
std::vector<StringId> real_parts(const UsageByName& usage) {
  Ns busy = 0;
  for (const auto& [name, used] : usage) busy += used.busy;
  const Ns reach = usual_reach(usage);
  struct Group {
    StringId first{};
    size_t names = 0;
    Ns busy = 0;
  };
  std::map<size_t, Group> by_count;
  for (const auto& [name, used] : usage) {
    if (used.count < kFewestSteps || used.reach.length() < reach / 2) continue;
    Group& group = by_count.try_emplace(used.count, Group{name}).first->second;
    ++group.names;
    group.busy += used.busy;
  }
  std::vector<StringId> parts;
  for (const auto& [count, group] : by_count) {
    if (group.busy >= busy / 20 || group.names >= std::max<size_t>(3, usage.size() / 10)) parts.push_back(group.first);
  }
  return parts;
}

// One stream's work, from well into the loop.
std::vector<const GpuWork*> sample_of(const Device& device, StringId marker, size_t count) {
  size_t skipped = count / 2;
  auto work =
      std::ranges::find_if(device.work, [&](const GpuWork& one) { return one.name == marker && skipped-- == 0; });
  std::vector<const GpuWork*> sample;
  for (const StreamId stream = work->stream; work != device.work.end() && sample.size() < kSampled; ++work) {
    if (work->stream == stream) sample.push_back(&*work);
  }
  return sample;
}

// The work from one run of a kernel up to the next.
struct Sequel {
  size_t names = 0;  // a hash
  Ns busy = 0;
};

std::vector<Sequel> sequels_of(const std::vector<const GpuWork*>& sample, StringId name) {
  std::vector<Sequel> sequels;
  for (const GpuWork* work : sample) {
    if (work->name == name) sequels.emplace_back();
    if (sequels.empty()) continue;
    sequels.back().names = sequels.back().names * 1'000'003 + static_cast<size_t>(work->name);
    sequels.back().busy += work->length();
  }
  if (!sequels.empty()) sequels.pop_back();
  return sequels;
}

// One repetition in eight may differ from the rest, as a periodic check does. But if those that differ contain much of
// the work, the repetitions are a network's layers and not steps.
bool are_steps(const std::vector<Sequel>& sequels) {
  std::map<size_t, size_t> counts;
  for (const Sequel& sequel : sequels) ++counts[sequel.names];
  const auto [usual, count] = heaviest(counts);
  Ns busy = 0;
  Ns usual_busy = 0;
  for (const Sequel& sequel : sequels) {
    busy += sequel.busy;
    usual_busy += sequel.names == usual ? sequel.busy : 0;
  }
  return count >= kFewestSteps && count * 1000 >= sequels.size() * 865 && usual_busy >= busy - busy / 5;
}

// The most frequent kernel, from `marker` down, that runs once a step.
std::optional<StringId> once_a_step(const UsageByName& usage, const std::vector<const GpuWork*>& sample,
                                    StringId marker) {
  if (are_steps(sequels_of(sample, marker))) return marker;
  std::map<size_t, StringId, std::greater<>> rarer;  // one of each count is enough
  for (const GpuWork* work : sample) {
    const auto used = usage.find(work->name);
    if (used != usage.end() && used->second.count < usage.at(marker).count)
      rarer.try_emplace(used->second.count, work->name);
  }
  size_t tried = 0;
  for (const auto& [count, name] : rarer) {
    if (++tried > kMostTried) break;
    if (are_steps(sequels_of(sample, name))) return name;
  }
  return std::nullopt;
}

// Of the kernels that run as often as `marker` in the loop, the one that an autotuner ran least before it.
StringId with_fewest_trials(const UsageByName& usage, const std::vector<const GpuWork*>& sample, StringId marker) {
  std::map<StringId, int64_t> runs;
  for (const GpuWork* work : sample) ++runs[work->name];
  StringId best = marker;
  for (const auto& [name, used] : usage) {
    const bool as_often = runs.contains(name) && std::abs(runs[name] - runs[marker]) <= 1;
    if (as_often && used.count < usage.at(best).count) best = name;
  }
  return are_steps(sequels_of(sample, best)) ? best : marker;
}

// Where only a copy ends a step, the work between a kernel's runs still repeats with it.
size_t runs_in_step(const std::vector<Sequel>& sequels) {
  for (size_t runs = 1; runs <= kMostRunsInStep && runs * (kFewestSteps + 1) <= sequels.size(); ++runs) {
    size_t same = 0;
    for (size_t i = runs; i < sequels.size(); ++i) same += sequels[i].names == sequels[i - runs].names ? 1 : 0;
    if (same * 10 >= (sequels.size() - runs) * 9) return runs;
  }
  return 1;
}

// A step begins with every `runs`-th launch of the kernel. Nothing if those are uneven, as they are for a kernel that
// only some shapes use.
Steps steps_by(const Trace& trace, const Device& device, const UsageByName& usage, StringId kernel, size_t runs) {
  constexpr size_t kMostCompared = 10'000;
  Steps steps{trace[kernel]};
  steps.starts.reserve(usage.at(kernel).count / runs + 1);
  const size_t skipped = usage.at(kernel).count / runs > kMostCompared ? usage.at(kernel).count / runs / 2 : 0;
  std::vector<int64_t> places;
  size_t seen = 0;
  int64_t place = 0;
  for (const GpuWork& work : device.work) {
    place += work.computes() || work.name == kernel ? 1 : 0;
    if (work.name != kernel) continue;
    // The layers of one graph are no steps.
    const Ns launched = launch_time(trace, work);
    if ((!steps.starts.empty() && steps.starts.back() == launched) || seen++ % runs != 0) continue;
    steps.starts.push_back(launched);
    if (steps.starts.size() > skipped && places.size() < kMostCompared) places.push_back(place);
  }
  return are_even(places) ? steps : Steps{};
}

}  // namespace

Steps steps_from_work(const Trace& trace, const Device& device) {
  constexpr size_t kMostParts = 12;
  const UsageByName usage = usage_of(device);
  std::vector<StringId> parts = real_parts(usage);
  parts.resize(std::min(parts.size(), kMostParts));
  for (const StringId guess : parts) {
    const auto sample = sample_of(device, guess, usage.at(guess).count);
    const auto marker = once_a_step(usage, sample, guess);
    Steps steps = marker ? steps_by(trace, device, usage, with_fewest_trials(usage, sample, *marker), 1) : Steps{};
    if (steps.starts.empty()) steps = steps_by(trace, device, usage, guess, runs_in_step(sequels_of(sample, guess)));
    if (!steps.starts.empty()) return steps;
  }
  return {};
}

}  // namespace gapscope
