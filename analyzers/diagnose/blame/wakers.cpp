#include "analyzers/diagnose/blame/wakers.h"

#include <bit>

#include "analyzers/diagnose/blame/timeline.h"

namespace gapscope {
namespace {

constexpr size_t kWaitsCompared = 48;

// Waits within a factor of eight count as alike.
int size_class(Ns length) { return static_cast<int>(std::bit_width(static_cast<uint64_t>(length))) / 3; }

}  // namespace

std::vector<Interval> Wakers::similar_waits(const Wait& wait) const {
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

const Wakers::Record& Wakers::record_of(const Wait& wait) const {
  const std::lock_guard lock(mutex_);
  const StringId name = wait.call != nullptr ? wait.call->name : StringId::kEmpty;
  const auto [entry, added] = records_.try_emplace({wait.thread, name, size_class(wait.length())});
  Record& record = entry->second;
  if (!added) return record;
  record.by_thread.resize(trace_.threads.size());
  for (const Interval& similar : similar_waits(wait)) {
    ++record.waits;
    const Ns resume = resume_time(trace_[wait.thread], similar);
    for (const ThreadId other : thread_ids(trace_)) {
      if (other == wait.thread) continue;
      Score& score = record.by_thread[static_cast<size_t>(other)];
      const auto strength_at = [&](Ns time) { return sign_of(other, kind_of(wait), time, similar.length()).strength; };
      const double at_end = strength_at(resume);
      const bool asleep = trace_[other].scheduling_known.contains(resume) && time_on_cpu(trace_[other], similar) == 0;
      score.active += at_end > 0 || !asleep ? 1 : 0;
      if (at_end == 0) continue;
      ++score.at_end;
      // In a short wait there is no moment far enough from both ends to compare with.
      const auto also_at = [&](Ns tenths) {
        return strength_at(similar.start + similar.length() / 10 * tenths) * 3 >= at_end;
      };
      score.midway += similar.length() >= 3 * kWakeLatency && also_at(5) && (also_at(6) || also_at(7)) ? 1 : 0;
    }
  }
  return record;
}

std::pair<double, Confidence> Wakers::weigh(const Wait& wait, ThreadId other, const Sign& sign,
                                            const Record& record) const {
  const Score& past = record.by_thread[static_cast<size_t>(other)];
  const int lined_up = past.at_end - past.midway;
  const double share = lined_up / (past.active + 0.5);
  const bool steady = lined_up >= 3 && share >= 0.6;
  const bool for_data = waits_for_data(kind_of(wait));
  const bool own_process = trace_[other].pid == trace_[wait.thread].pid;
  const bool telling_signal = sign.is_signal && own_process && !for_data && past.midway * 2 <= past.at_end;
  // A lone coincidence proves nothing, least of all for a wait that could simply have timed out.
  const bool could_time_out = wait.call == nullptr || names_.is_timed(*wait.call) || for_data;
  const bool always = lined_up * 2 >= record.waits;
  const bool proven = own_process ? steady && always : steady || always;
  if (!telling_signal && !(could_time_out ? proven : share >= 0.3)) return {0, Confidence::kLow};
  // Data mostly comes from other processes, and locks are mostly held in one's own.
  const double score = sign.strength * (0.25 + share) * (own_process == for_data ? 0.5 : 1);
  return {score, steady || telling_signal ? Confidence::kHigh : Confidence::kMedium};
}

std::optional<Wake> Wakers::find(const Wait& wait, const Chain& waiting) const {
  const Syscall kind = kind_of(wait);
  const Ns resume = resume_time(trace_[wait.thread], wait);
  if (wait.call != nullptr && wait.call->waker != ThreadId::kNone) {
    if (wait.call->waker == wait.thread || waiting.contains(wait.call->waker)) return std::nullopt;
    const Sign sign = sign_of(wait.call->waker, kind, resume, wait.length());
    const Ns release = sign.strength > 0 ? sign.time : resume;
    return Wake{wait.call->waker, release, {Link::Kind::kStated, wait.end - release}};
  }

  std::optional<Wake> best;
  double best_score = 0;
  const Record& record = record_of(wait);
  for (const ThreadId other : thread_ids(trace_)) {
    if (other == wait.thread || waiting.contains(other)) continue;
    const Sign sign = sign_of(other, kind, resume, wait.length());
    if (sign.strength == 0) continue;
    const auto [score, confidence] = weigh(wait, other, sign, record);
    if (score <= best_score) continue;
    best_score = score;
    const Score& past = record.by_thread[static_cast<size_t>(other)];
    const Link link{sign.is_signal ? Link::Kind::kSignal : Link::Kind::kLinedUp, wait.end - sign.time, past.at_end,
                    std::max(past.active, past.at_end)};
    best = Wake{other, sign.time, link, confidence};
  }
  return best;
}

ThreadId Wakers::finisher(int64_t pid, const Interval& delay, ThreadId except) const {
  ThreadId best = ThreadId::kNone;
  double best_strength = Sign::kRanBriefly / 2;
  for (const ThreadId other : thread_ids(trace_)) {
    if (other == except || trace_[other].pid != pid) continue;
    const double strength = sign_of(other, Syscall::kLock, delay.end, delay.length()).strength;
    if (strength > best_strength) {
      best = other;
      best_strength = strength;
    }
  }
  return best;
}

}  // namespace gapscope
