#include "analyzers/diagnose/cases/regroup.h"

#include <tuple>
#include <utility>

#include "analyzers/diagnose/cases/actors.h"
#include "analyzers/diagnose/cases/together.h"
#include "collectors/support/text.h"

namespace gapscope {
namespace {

// Tallies with the same identity form one finding.
using Job = std::tuple<int64_t, std::string, std::string, std::string>;  // process, thread's name, call, function
using Identity = std::pair<TallyKey, Job>;

Identity identity_of(const IndexedTrace& index, const Tally& tally) {
  const TallyKey& key = tally.keys.front();
  const auto hops = tally.examples.front().chain.hops();
  if (tally.cause == Cause::kGpuContention) return {{tally.cause}, {}};
  if (tally.cause == Cause::kCpuThrottled && !hops.empty())
    return {{tally.cause, index.trace[hops.front().thread].pid}, {}};
  // Threads that are confined to a few CPUs all take them from each other.
  const auto* cpus = find_fact<int64_t>(index.trace.machine, "cpu_count");
  const int64_t allowed = hops.empty() ? 0 : index.trace[hops.back().thread].allowed_cpus;
  if (tally.cause == Cause::kPreempted && cpus != nullptr && allowed > 0 && allowed < *cpus) return {{tally.cause}, {}};
  const auto culprit = culprit_of(index, tally);
  const TallyKey anyone{.cause = tally.cause, .awaits_tool = key.awaits_tool, .task = key.task};
  if (!culprit || tally.cause != key.cause || tally.cause == Cause::kUnknown)
    return {{tally.cause, key.owner, key.lead, key.awaits_tool, key.task}, {}};
  // Threads that stand in the same function of Python do one job, in whichever process.
  if (const Frame* own = index.names.own_frame(lines_of(index, tally).main_stack()); own != nullptr && hops.size() > 1)
    return {anyone, {0, index.trace[own->file], "", culprit->function}};
  // So do threads of one name that make the same call from the same place. An unnamed thread inherits its creator's
  // name.
  if (hops.empty() || definition_of(tally.cause).charged_to != ChargedTo::kThread)
    return {{tally.cause, key.owner, key.lead, key.awaits_tool, key.task}, {}};
  const ThreadId maker = hops.size() > 1 ? hops.front().thread : index.names.process(culprit->pid).main_thread;
  const std::string& name =
      culprit->thread.empty() && maker != ThreadId::kNone ? index.trace[index.trace[maker].name] : culprit->thread;
  return {anyone,
          {hops.size() > 1 ? culprit->pid : -culprit->pid, without_numbers(name), culprit->call, culprit->function}};
}

std::vector<Tally> join_pools(const IndexedTrace& index, std::vector<Tally> tallies) {
  std::vector<Tally> groups;
  std::map<std::pair<Identity, bool>, size_t> group_of;
  for (Tally& tally : tallies) {
    const auto [group, added] = group_of.try_emplace({identity_of(index, tally), tally.in_warm_up()}, groups.size());
    if (added) {
      groups.push_back(std::move(tally));
    } else {
      groups[group->second].absorb(std::move(tally));
    }
  }
  return groups;
}

// Late launches surround every stall of their job, but the work between two launches never takes this long.
bool is_in_long_stalls(const Tally& tally) {
  constexpr Ns kLong = 10 * kShortestStall;
  Ns in_long = 0;
  for (const Tally::Share& share : tally.shares) in_long += share.lost >= kLong ? share.lost : 0;
  return is_most_of(in_long, tally.lost);
}

// Under a framework's loop everything is on one line of the user's, so the two must also occur at the same times.
bool are_one_event(const Tally& leader, const Tally& other, const std::vector<DeviceGaps>& devices) {
  constexpr double kLeadsOften = 1.0 / 3;  // a small part need not show in every stall
  // Launches are late because of a sync just before them, but not because of whatever else their line does.
  const bool follows_sync = leader.cause == Cause::kSyncRoundtrip || leader.cause == Cause::kTinyCopies;
  if (other.cause == Cause::kLaunchBound && !follows_sync) return false;
  if (leader.cause == Cause::kLaunchBound && is_in_long_stalls(other)) return false;
  return leader.in_warm_up() == other.in_warm_up() && may_rename(Renamer::kTask, other.cause) &&
         share_within(other, surroundings_of(leader, 0, devices), devices) >= kStrikesWith &&
         share_within(leader, surroundings_of(other, 0, devices), devices) >= kLeadsOften;
}

// The line that the launching thread was on, whether it was working or waiting for another thread.
FrameId line_held_up(const IndexedTrace& index, const Tally& tally) {
  LineVotes votes(index);
  Ns waited = 0;
  for (const auto& [stack, time] : tally.by_waiting_stack) {
    votes.add(stack, time);
    waited += time;
  }
  return (is_most_of(waited, tally.lost) ? votes : lines_of(index, tally)).dominant_line();
}

// One line of Python may copy, allocate, load and compute. All of that goes with one fix.
void join_events(const IndexedTrace& index, const std::vector<DeviceGaps>& devices, std::vector<Tally>& ranked) {
  std::map<FrameId, std::vector<Tally*>> leaders;
  for (Tally& tally : ranked) {
    const FrameId line = line_held_up(index, tally);
    if (line == FrameId::kNone || definition_of(tally.cause).origin == Origin::kDevice ||
        tally.cause == Cause::kProfilerOverhead)
      continue;
    auto& on_line = leaders[line];
    const auto leader =
        std::ranges::find_if(on_line, [&](const Tally* one) { return are_one_event(*one, tally, devices); });
    if (leader != on_line.end()) {
      (*leader)->absorb(std::exchange(tally, {}));
    } else if (tally.cause != Cause::kUnknown) {
      on_line.push_back(&tally);
    }
  }
  std::erase_if(ranked, [](const Tally& tally) { return tally.keys.empty(); });
}

}  // namespace

std::vector<Tally> regroup(const IndexedTrace& index, const std::vector<DeviceGaps>& devices,
                           std::vector<Tally> tallies) {
  const auto hangs = std::stable_partition(tallies.begin(), tallies.end(), std::not_fn(&Tally::is_hang));
  std::vector<Tally> hang(std::make_move_iterator(hangs), std::make_move_iterator(tallies.end()));
  tallies.erase(hangs, tallies.end());
  tallies = join_pools(index, std::move(tallies));
  std::ranges::stable_sort(tallies, std::greater(), &Tally::lost);
  join_events(index, devices, tallies);
  std::ranges::stable_sort(tallies, std::greater(), &Tally::lost);
  for (Tally& tally : tallies) tally.on_main_line = thread_on_main_line(index, tally);
  tallies.insert(tallies.begin(), hang.begin(), hang.end());
  return tallies;
}

}  // namespace gapscope
