#include "analyzers/diagnose/cases/regroup.h"

#include <tuple>

#include "analyzers/diagnose/cases/actors.h"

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
  // Threads of one name that do the same thing from the same place take turns at one job.
  const auto culprit = culprit_of(index, tally);
  if (culprit && hops.size() > 1 && tally.cause == key.cause && tally.cause != Cause::kUnknown) {
    // A thread that was never named has the name of the one that made it.
    const Thread& launcher = index.trace[hops.front().thread];
    const std::string& name = culprit->thread.empty() ? index.trace[launcher.name] : culprit->thread;
    return {{tally.cause, TallyKey::kNobody}, {culprit->pid, name, culprit->call, culprit->function}};
  }
  return {{tally.cause, key.owner, key.lead, key.awaits_tool}, {}};
}

}  // namespace

std::vector<Tally> regroup(const IndexedTrace& index, std::vector<Tally> tallies) {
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
  std::stable_sort(groups.begin(), groups.end(), [](const Tally& a, const Tally& b) { return a.lost > b.lost; });
  return groups;
}

}  // namespace gapscope
