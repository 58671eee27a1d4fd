#include "analyzers/blame/wakers.h"

#include <bit>

#include "analyzers/blame/timeline.h"

namespace gapscope {
namespace {

constexpr double kSignal = 4;         // it made the very call that ends such a wait
constexpr double kActivityEnded = 2;  // a long call returned, or a long run on the CPU ended
constexpr double kWaitEnded = 1;      // it was let go itself, and may have passed that on
constexpr double kRanBriefly = 0.5;

// The waker's next call or its switch out can come just after the waiter is back.
constexpr Ns kAfterResume = 300 * kUs;
constexpr size_t kWaitsCompared = 48;

// Waits within a factor of eight count as alike.
int size_class(Ns length) { return static_cast<int>(std::bit_width(static_cast<uint64_t>(length))) / 3; }

bool waits_for_data(Syscall kind) {
  return kind == Syscall::kRead || kind == Syscall::kReceive || kind == Syscall::kPoll;
}

bool is_signal_for(Syscall wait, Syscall call, Ns call_length) {
  if (waits_for_data(wait)) return call == Syscall::kWrite || call == Syscall::kSend;
  if (wait == Syscall::kCondition) return call == Syscall::kWake;
  const bool futex_wake = call == Syscall::kSemaphore && wait == Syscall::kSemaphore && call_length < kBrief / 2;
  return wait != Syscall::kLock && (call == Syscall::kPost || futex_wake);
}

// When the thread last came out of a traced call before `time`.
Ns end_of_last_call(const Thread& thread, Ns time) {
  const auto last_end = [&](const auto& calls) {
    const auto after = std::partition_point(calls.begin(), calls.end(), [&](const auto& c) { return c.start < time; });
    return after == calls.begin() ? -kForever : after[-1].end;
  };
  return std::max(last_end(thread.os_calls), last_end(thread.cuda_calls));
}

}  // namespace

Wakers::Sign Wakers::sign_of(ThreadId other, Syscall kind, Ns resume, Ns length) const {
  const Thread& thread = trace_[other];
  const Interval before{resume - std::min(kWakeLatency, length), resume + 1};
  const Interval around{before.start, resume + kAfterResume};
  if (const OffCpu* off = event_at(thread.off_cpu, before.start); off != nullptr && off->end > resume) return {};

  Sign best;
  const auto consider = [&](double weight, Ns time) {
    const double strength = weight / (1 + static_cast<double>(std::abs(resume - time)) / kAfterResume);
    if (strength > best.strength) best = {strength, std::min(time, resume), weight == kSignal};
  };
  const Ns long_enough = std::min(length / 5, kMs);
  const auto consider_end = [&](const Interval& event, double weight) {
    if (before.contains(event.end) && event.length() >= long_enough) consider(weight, event.end);
  };
  for (const auto& pause : overlapping(pauses_.of_thread(other), before)) {
    consider_end(pause, pause.kind == PauseKind::kGilWait ? kWaitEnded : kActivityEnded);
  }
  if (names_[other] != Role::kProgram) return best;

  // A holder that computes shows only in its next call, or as it leaves the CPU.
  const auto ran_until = [&](Ns time) {
    const Interval recent{time - std::min(length, 5 * kMs), time};
    return time_on_cpu(thread, recent) * 3 >= recent.length();
  };
  const auto consider_start = [&](const Interval& call) {
    const bool quiet_before =
        around.contains(call.start) && call.start - end_of_last_call(thread, call.start) >= length / 2;
    if (quiet_before && (thread.scheduling_known.empty() || ran_until(call.start)))
      consider(kActivityEnded * 0.75, call.start);
  };
  for (const OsCall& call : overlapping(thread.os_calls, around)) {
    const bool in_time = call.start <= resume && call.end >= before.start;
    if (in_time && is_signal_for(kind, names_[call], call.length())) consider(kSignal, std::min(call.end, resume));
    consider_end(call, waits_for_thread(names_[call]) ? kWaitEnded : kActivityEnded);
    consider_start(call);
    // Without scheduler events, going to sleep is the only sign that a run of short calls has ended.
    const bool blocks = names_[call] == Syscall::kSleep || waits_for_thread(names_[call]);
    if (blocks && thread.scheduling_known.empty() && around.contains(call.start)) consider(kWaitEnded, call.start);
  }
  for (const CudaCall& call : overlapping(thread.cuda_calls, around)) {
    consider_end(call, kActivityEnded);
    consider_start(call);
  }
  for (const OffCpu& off : overlapping(thread.off_cpu, around)) {
    if (off.cpu_left < 0 || !around.contains(off.start) || (off.length() < 2 * kBrief && off.cpu_resumed >= 0))
      continue;
    const OsCall* inside = event_at(thread.os_calls, off.start);
    const bool midst_of_call = inside != nullptr && inside->start < before.start;
    if (!midst_of_call) consider(ran_until(off.start) ? kActivityEnded : kRanBriefly, off.start);
  }
  return best;
}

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
    const Score& past = record.by_thread[static_cast<size_t>(other)];
    const int lined_up = past.at_end - past.midway;
    const double share = lined_up / (past.active + 0.5);
    const bool steady = lined_up >= 3 && share >= 0.6;
    const bool own_process = trace_[other].pid == trace_[wait.thread].pid;
    const bool telling_signal =
        sign.is_signal && own_process && !waits_for_data(kind) && past.midway * 2 <= past.at_end;
    // A lone coincidence proves nothing, least of all for a wait that could simply have timed out.
    const bool could_time_out = wait.call == nullptr || names_.is_timed(*wait.call) || waits_for_data(kind);
    const bool always = lined_up * 2 >= record.waits;
    const bool plausible = could_time_out ? (own_process ? steady && always : steady || always) : share >= 0.3;
    if (!telling_signal && !plausible) continue;
    const double score = sign.strength * (0.25 + share) * (own_process == waits_for_data(kind) ? 0.5 : 1);
    if (score <= best_score) continue;
    best_score = score;
    const Link link{sign.is_signal ? Link::Kind::kSignal : Link::Kind::kLinedUp, wait.end - sign.time, past.at_end,
                    std::max(past.active, past.at_end)};
    best = Wake{other, sign.time, link, steady || telling_signal ? Confidence::kHigh : Confidence::kMedium};
  }
  return best;
}

ThreadId Wakers::finisher(int64_t pid, const Interval& delay, ThreadId except) const {
  ThreadId best = ThreadId::kNone;
  double best_strength = kRanBriefly / 2;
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
