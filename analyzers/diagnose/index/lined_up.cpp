#include "analyzers/diagnose/index/lined_up.h"

#include <bit>

#include "analyzers/diagnose/index/timeline.h"
#include "collectors/support/text.h"

namespace gapscope {
namespace {

constexpr size_t kWaitsCompared = 48;

// In a shorter wait there is no moment far enough from both ends to compare with.
constexpr Ns kShortestWithMiddle = 3 * kWakeLatency;
// A sign in the middle of a wait cancels the one at its end, unless it is much weaker.
constexpr double kCancellingStrength = 1.0 / 3;

// Lining up this often, and in this share of its chances, is no coincidence.
constexpr int kSteadyCount = 3;
constexpr double kSteadyShare = 0.6;
// A wait that cannot time out was ended by some thread, so fewer coincidences are enough.
constexpr double kPlausibleShare = 0.3;

// Waits within a factor of eight count as alike.
int size_class(Ns length) { return static_cast<int>(std::bit_width(static_cast<uint64_t>(length))) / 3; }

}  // namespace

std::vector<Interval> LinedUp::similar_waits(const Wait& wait) const {
  const Thread& thread = trace_[wait.thread];
  const auto alike = [&](const Interval& other) { return size_class(other.length()) == size_class(wait.length()); };
  std::vector<Interval> all;
  if (wait.call != nullptr) {
    for (const OsCall& call : thread.os_calls) {
      if (call.name == wait.call->name && alike(call)) all.push_back(call);
    }
  } else {
    for (const OffCpu& off : thread.off_cpu) {
      if (alike(off) && off.cpu_left >= 0 && event_at(thread.os_calls, off.start) == nullptr) all.push_back(off);
    }
  }
  std::vector<Interval> spread;
  const size_t count = std::min(all.size(), kWaitsCompared);
  for (size_t i = 0; i < count; ++i) spread.push_back(all[i * all.size() / count]);
  return spread;
}

// A thread of the same name and process comes out of a long call of a kind that `member` makes too.
bool LinedUp::has_pool_mate_ending(ThreadId member, Ns resume, Ns length) const {
  constexpr size_t kCallsCompared = 64;
  const Thread& own = trace_[member];
  const auto own_calls = std::span(own.os_calls).first(std::min(own.os_calls.size(), kCallsCompared));
  const Interval end{resume - kWakeLatency, resume + 1};
  return std::ranges::any_of(active_.during(end), [&](ThreadId other) {
    const Thread& mate = trace_[other];
    if (other == member || mate.pid != own.pid) return false;
    return std::ranges::any_of(overlapping(mate.os_calls, end), [&](const OsCall& call) {
      return end.contains(call.end) && is_most_of(call.length(), length) && !waits_for_thread(names_[call]) &&
             std::ranges::count(own_calls, call.name, &OsCall::name) > 0 &&
             without_numbers(trace_[mate.name]) == without_numbers(trace_[own.name]);
    });
  });
}

LinedUp::History LinedUp::history_of(const Wait& wait, ThreadId other) const {
  const std::lock_guard lock(mutex_);
  const StringId name = wait.call != nullptr ? wait.call->name : StringId::kEmpty;
  const auto [kind, new_kind] = kinds_.try_emplace({wait.thread, name, size_class(wait.length())});
  if (new_kind) kind->second.examples = similar_waits(wait);
  const auto [entry, added] = kind->second.histories.try_emplace(other);
  History& past = entry->second;
  if (!added) return past;
  for (const Interval& similar : kind->second.examples) {
    ++past.waits;
    const Ns resume = resume_time(trace_[wait.thread], similar);
    const auto strength_at = [&](Ns time) { return sign_of(other, kind_of(wait), time, similar.length()).strength; };
    const double at_end = strength_at(resume);
    const bool asleep = trace_[other].scheduling_known.contains(resume) && time_on_cpu(trace_[other], similar) == 0;
    // In a pool, it is another member's turn.
    const bool relieved = at_end == 0 && has_pool_mate_ending(other, resume, similar.length());
    past.active += at_end > 0 || (!asleep && !relieved) ? 1 : 0;
    past.waits -= relieved ? 1 : 0;
    if (at_end == 0) continue;
    ++past.at_end;
    // At two moments, since one may be chance.
    const auto also_at = [&](Ns tenths) {
      return strength_at(similar.start + similar.length() / 10 * tenths) >= kCancellingStrength * at_end;
    };
    past.midway += similar.length() >= kShortestWithMiddle && also_at(5) && (also_at(6) || also_at(7)) ? 1 : 0;
  }
  return past;
}

std::optional<Confidence> LinedUp::belief_in(const Wait& wait, ThreadId other, const Sign& sign,
                                             const History& past) const {
  const bool steady = past.lined_up() >= kSteadyCount && past.share() >= kSteadyShare;
  const bool for_data = waits_for_data(kind_of(wait));
  const bool own_process = trace_[other].pid == trace_[wait.thread].pid;
  const bool telling_signal = sign.is_signal && own_process && !for_data && !is_most_of(past.midway, past.at_end);
  if (telling_signal) return Confidence::kHigh;
  // A lone coincidence proves nothing, least of all for a wait that could simply have timed out.
  const bool could_time_out = wait.call == nullptr || names_.is_timed(*wait.call) || for_data;
  const bool usually = !is_most_of(past.waits - past.lined_up(), past.waits);
  const bool proven = own_process ? steady && usually : steady || usually;
  if (could_time_out ? !proven : past.share() < kPlausibleShare) return std::nullopt;
  return steady ? Confidence::kHigh : Confidence::kMedium;
}

// Only orders the believable candidates. It multiplies three independent pieces of evidence: how good this sign is,
// how often the thread has lined up with such waits, and where such a waker usually lives.
double LinedUp::likelihood_of(const Wait& wait, ThreadId other, const Sign& sign, const History& past) const {
  constexpr double kWithNoRecord = 0.25;  // a thread's first sign counts a fifth as much as a proven waker's
  constexpr double kUnusualPlace = 0.5;   // data mostly comes from other processes, and locks are held in one's own
  const bool own_process = trace_[other].pid == trace_[wait.thread].pid;
  return sign.strength * (kWithNoRecord + past.share()) *
         (own_process == waits_for_data(kind_of(wait)) ? kUnusualPlace : 1);
}

std::optional<Wake> LinedUp::waker_of(const Wait& wait, const Chain& waiting) const {
  const Ns resume = resume_time(trace_[wait.thread], wait);
  std::optional<Wake> best;
  double likeliest = 0;
  for (const ThreadId other : active_.during(time_of_signs(resume))) {
    if (other == wait.thread || waiting.contains(other)) continue;
    const Sign sign = sign_of(other, kind_of(wait), resume, wait.length());
    if (sign.strength == 0) continue;
    const History past = history_of(wait, other);
    const auto belief = belief_in(wait, other, sign, past);
    const double likelihood = likelihood_of(wait, other, sign, past);
    if (!belief || likelihood <= likeliest) continue;
    likeliest = likelihood;
    const Link link{sign.is_signal ? Link::Kind::kSignal : Link::Kind::kLinedUp, wait.end - sign.time, past.at_end,
                    std::max(past.active, past.at_end)};
    best = Wake{other, sign.time, link, *belief};
  }
  return best;
}

Ns LinedUp::release_by(ThreadId waker, const Wait& wait) const {
  const Ns resume = resume_time(trace_[wait.thread], wait);
  const Sign sign = sign_of(waker, kind_of(wait), resume, wait.length());
  return sign.strength > 0 ? sign.time : resume;
}

std::optional<Wake> LinedUp::finisher(const Wait& wait) const {
  constexpr double kWeakestSign = Sign::kRanBriefly / 2;  // a brief run, not far from the end
  std::optional<Wake> best;
  double strongest = kWeakestSign;
  for (const ThreadId other : active_.during(time_of_signs(wait.end))) {
    if (other == wait.thread || trace_[other].pid != trace_[wait.thread].pid) continue;
    const Sign sign = sign_of(other, Syscall::kLock, wait.end, wait.length());
    if (sign.strength <= strongest) continue;
    strongest = sign.strength;
    best = Wake{other, sign.time, {Link::Kind::kLinedUp, wait.end - sign.time}, Confidence::kMedium};
  }
  return best;
}

}  // namespace gapscope
