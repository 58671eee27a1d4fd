#include <fmt/core.h>

#include "analyzers/diagnose/observations/host_activities.h"
#include "analyzers/diagnose/observations/kernel_times.h"
#include "analyzers/diagnose/observations/rules.h"
#include "analyzers/report/words/quantities.h"
#include "analyzers/report/words/terminal.h"
#include "collectors/support/statistics.h"

namespace gapscope {

const Topic kSlowedByHost = {
    "slowed_by_host",
    "GPU work slows down during host activity",
    "Disks, network cards and busy threads compete with GPU copies for memory bandwidth and PCIe. The same work then "
    "takes longer, without leaving a gap.",
    "The same copy or kernel is repeatedly 20% slower or more during some host activity, such as file I/O.",
    "This is only a correlation: both may belong to one phase of the program.",
    "Test it by switching the activity off. If it is the cause, spread it out in smaller pieces, move it to another "
    "NUMA node or PCIe root, or for files bypass the page cache (O_DIRECT)."};

namespace {

// Beyond this many pieces of work, an even sample of them says the same.
constexpr size_t kMostWork = 200'000;
// Sampled in runs of a prime length, so that the sample does not fall in step with the program's loop.
constexpr size_t kRun = 101;
constexpr size_t kMostKinds = 8;
constexpr size_t kFewestOnEachSide = 10;
// Of the span, for the extra time.
constexpr double kLeastSlowdown = 0.005;
constexpr double kHeadlineSlowdown = 0.05;

// Pieces of work that should all take as long.
struct LikeWork {
  std::vector<const GpuWork*> work;
  Ns time = 0;
};

struct Slowdown {
  const HostActivity* activity = nullptr;
  const GpuWork* example = nullptr;
  Ns usual = 0;
  Ns during = 0;
  Ns cost = 0;
  int64_t episodes = 0;
  int64_t slow_episodes = 0;
};

// The kinds that take most time, from one run of work in `stride`.
std::vector<LikeWork> like_work(const DeviceGaps& device, size_t stride) {
  const std::vector<GpuWork>& works = device.device->work;
  std::map<std::tuple<StringId, uint64_t, bool, bool>, LikeWork> by_kind;
  Ns busy_until = -kForever;
  for (size_t i = 0; i < works.size(); ++i) {
    const GpuWork& work = works[i];
    const bool alone = busy_until <= work.start && (i + 1 == works.size() || work.end <= works[i + 1].start);
    busy_until = std::max(busy_until, work.end);
    if (i / kRun % stride != 0 || event_at(device.span, work.start) == nullptr) continue;
    LikeWork& kind = by_kind[{work.name, uint64_t{work.size}, bool{work.pageable}, alone}];
    kind.work.push_back(&work);
    kind.time += std::min(work.length(), kForever - kind.time);
  }
  std::vector<LikeWork> kinds;
  for (auto& [key, kind] : by_kind) {
    if (kind.work.size() >= 2 * kFewestOnEachSide) kinds.push_back(std::move(kind));
  }
  std::stable_sort(kinds.begin(), kinds.end(), [](const auto& a, const auto& b) { return a.time > b.time; });
  kinds.resize(std::min(kinds.size(), kMostKinds));
  return kinds;
}

// Its cost is 0 if the work is no slower.
Slowdown slowdown_of(const LikeWork& kind, const HostActivity& activity) {
  // By where work starts: long work overlaps more of anything, which would make a slowdown out of nothing.
  std::map<const Interval*, std::vector<Ns>> by_episode;
  std::vector<Ns> during;
  std::vector<Ns> otherwise;
  for (const GpuWork* work : kind.work) {
    const Interval* episode = event_at(activity.episodes, work->start);
    (episode != nullptr ? during : otherwise).push_back(work->length());
    if (episode != nullptr) by_episode[episode].push_back(work->length());
  }
  if (std::min(during.size(), otherwise.size()) < kFewestOnEachSide) return {};
  const Ns slow = quantile_in_place(otherwise, 0.9) / 5 * 6;
  Slowdown slowdown{&activity, kind.work.front(), median(otherwise), median(during)};
  slowdown.episodes = std::ssize(by_episode);
  for (const auto& [episode, lengths] : by_episode) slowdown.slow_episodes += median(lengths) > slow ? 1 : 0;
  const bool consistent = slowdown.slow_episodes >= 3 && slowdown.slow_episodes * 3 >= slowdown.episodes * 2;
  if (!consistent || slowdown.during <= slow) return {};
  for (const Ns length : during) slowdown.cost += std::min(length - slowdown.usual, kForever - slowdown.cost);
  return slowdown;
}

}  // namespace

std::optional<Observation> find_slowed_by_host(const Trace& trace, const Names& names, const DeviceGaps& device) {
  const std::vector<HostActivity> activities = host_activities(trace, names, device);
  if (activities.empty()) return std::nullopt;
  const size_t stride = device.device->work.size() / kMostWork + 1;
  Slowdown worst;
  for (const LikeWork& kind : like_work(device, stride)) {
    for (const HostActivity& activity : activities) {
      if (const Slowdown slowdown = slowdown_of(kind, activity); slowdown.cost > worst.cost) worst = slowdown;
    }
  }
  const double share = std::min(1.0, share_of(worst.cost, device.span_ns) * static_cast<double>(stride));
  if (worst.activity == nullptr || share < kLeastSlowdown) return std::nullopt;

  const GpuWork& example = *worst.example;
  const std::string what =
      example.kind == WorkKind::kKernel
          ? "The kernel " + shortened(bare_kernel_name(trace[example.name]), 60)
          : fmt::format("Each {} of {}", shortened(trace[example.name], 60), bytes_text(example.size));
  Observation observation = observation_of(kSlowedByHost);
  observation.cost_ns = std::llround(share * static_cast<double>(device.span_ns));
  observation.summary = fmt::format("{} is slower while {}, which costs {} ({} of the time).", what,
                                    worst.activity->what, duration_text(observation.cost_ns), percent_text(share));
  observation.headline = share >= kHeadlineSlowdown;
  observation.culprit = worst.activity->actor;
  observation.evidence = {fmt::format("It takes {} at those times and {} otherwise. It was slow in {} of {}.",
                                      duration_text(worst.during), duration_text(worst.usual),
                                      number_text(worst.slow_episodes), count_text(worst.episodes, "such period"))};
  observation.figures = {{"work", trace[example.name]},
                         {"usual_ns", worst.usual},
                         {"during_ns", worst.during},
                         {"episode_count", worst.episodes}};
  return observation;
}

}  // namespace gapscope
