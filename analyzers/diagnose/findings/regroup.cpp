#include "analyzers/diagnose/findings/regroup.h"

#include <tuple>

#include "analyzers/diagnose/findings/actors.h"
#include "analyzers/diagnose/findings/grid.h"

namespace gapscope {
namespace {

void rename(Tally& tally, Cause cause, Basis basis, Confidence confidence) {
  tally.cause = cause;
  tally.by_basis = {{{basis, confidence}, tally.lost}};
}

// Whether the waits that nobody ended are what the finding is about.
bool mostly_unwoken(const Tally& tally) {
  Ns total = 0;
  for (const Interval& wait : merged(tally.unwoken)) total += wait.length();
  return total * 2 >= tally.lost;
}

void judge_as_a_whole(const IndexedTrace& index, Tally& tally) {
  const Basis basis = tally.main_basis();
  if (basis == Basis::kLateStart) {
    if (tally.shares.size() >= 4) rename(tally, Cause::kGpuContention, Basis::kLateStart, Confidence::kMedium);
    return;
  }
  if (!mostly_unwoken(tally)) return;
  if ((basis == Basis::kCpuLost || basis == Basis::kUntracedWait) && ends_on_quota_period(tally.unwoken)) {
    rename(tally, Cause::kCpuThrottled, Basis::kOnGrid, Confidence::kMedium);
    return;
  }
  // Preemption falls on the tick's grid too.
  if (basis == Basis::kCpuLost || basis == Basis::kSyncOverrun) return;
  const bool socket_timeout = classify_syscall(index.trace[tally.main_call()]) == Syscall::kReceive;
  if ((tally.tick = infer_tick(tally.unwoken, socket_timeout))) {
    const bool sure = basis != Basis::kUntracedWait && vary_in_length(tally.unwoken, *tally.tick);
    rename(tally, Cause::kTimerTick, Basis::kOnGrid, sure ? Confidence::kHigh : Confidence::kMedium);
  }
}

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
  return {{tally.cause, key.owner, key.lead}, {}};
}

}  // namespace

std::vector<Tally> regroup(const IndexedTrace& index, std::vector<Tally> tallies) {
  std::vector<Tally> groups;
  std::map<std::pair<Identity, bool>, size_t> group_of;
  for (Tally& tally : tallies) {
    judge_as_a_whole(index, tally);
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
