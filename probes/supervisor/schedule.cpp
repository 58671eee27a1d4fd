#include "probes/supervisor/schedule.h"

#include <algorithm>
#include <utility>

namespace gapscope::supervisor {
namespace {

using Reason = Capture::Reason;

constexpr int64_t kSecond = 1000 * rec::kMillisecond;

constexpr int64_t kShortestStall = kSecond;  // shorter ones matter only if they recur, and then a burst shows them
constexpr int64_t kSettling = 2 * kSecond;   // of launches with no stall between
constexpr int64_t kLongestStartUp = 60 * kSecond;
constexpr int64_t kFirstRoutine = 20 * kSecond;  // after that
// Routine bursts thin out, since a process can take only so many: about 130 in four weeks.
constexpr int64_t kAgeForEachRoutine = 20;

// Before its first launch a job may be downloading, or waiting for the other ranks to start.
constexpr int64_t kPatienceAtStart = 4;
constexpr int64_t kLookForHang = 5 * kSecond;
constexpr int64_t kTimeToAnalyse = 2 * kSecond;
constexpr int64_t kLongestBetweenLooks = 300 * kSecond;

constexpr double kShareOfBursts = 0.008;
constexpr int64_t kBurstsInHand = 3;
constexpr double kShareOfLooks = 0.01;
constexpr int64_t kLooksInHand = 30 * kSecond;

}  // namespace

Schedule::Schedule(const WatchSettings& settings, int64_t now)
    : settings_(settings),
      bursts_{kShareOfBursts, kBurstsInHand * settings.burst},
      looks_{kShareOfLooks, kLooksInHand},
      noted_at_(now),
      launched_at_(now),
      away_since_(now),
      steady_since_(now),
      verdict_due_(now + kPatienceAtStart * settings.hang_after),
      routine_due_(now + kLongestStartUp),
      second_start_(now) {}

int64_t Schedule::time_to_verdict() const {
  return settings_.hang_after - std::min(kTimeToAnalyse, settings_.hang_after / 4);
}

std::optional<int64_t> Schedule::note(int64_t now, const Progress& progress) {
  const int64_t passed = now - std::exchange(noted_at_, now);
  bursts_.earn(passed);
  looks_.earn(passed);
  if (now - second_start_ >= kSecond) {
    const auto launches =
        static_cast<double>(progress.launches - std::exchange(launches_before_second_, progress.launches));
    const auto length = static_cast<double>(now - std::exchange(second_start_, now));
    if (settled_) pace_.add_second(launches * kSecond / length);
  }
  const bool launched = std::exchange(progress_, progress).launches != progress.launches;
  const auto stall = launched ? note_launches(now) : std::nullopt;
  if (launched || progress.awaits_gpu) away_since_ = now;
  return stall;
}

std::optional<int64_t> Schedule::note_launches(int64_t now) {
  const int64_t away = settled_ ? now - away_since_ : 0;
  if (first_launch_ == 0) first_launch_ = steady_since_ = now;
  if (now - away_since_ >= kQuickestReaction) steady_since_ = now;
  if (!settled_ && (now - steady_since_ >= kSettling || now - first_launch_ >= kLongestStartUp)) {
    settled_ = true;
    routine_due_ = now + std::min(settings_.every, kFirstRoutine);
  }
  // Looks at pauses that come in every step would use up the allowance.
  if (away >= kQuickestReaction && away < kShortestStall)
    reaction_ = std::max(reaction_, std::min(away + away / 4, kShortestStall));
  launched_at_ = now;
  verdict_due_ = now + time_to_verdict();
  const bool was_looked_at = std::exchange(looked_, false);
  if (away >= kShortestStall) return away;
  return was_looked_at ? std::optional<int64_t>(0) : std::nullopt;
}

std::optional<Schedule::Order> Schedule::next(int64_t now, bool may_burst) {
  const bool stalls = settled_ && !looked_ && now - away_since_ >= reaction_ && looks_.left > 0;
  const int64_t look_for_hang = std::min(kLookForHang, time_to_verdict());
  const bool may_be_hung = now >= verdict_due_ - look_for_hang && now - launched_at_ >= kQuickestReaction;
  if (stalls || may_be_hung) {
    looked_ = true;
    return Order{Reason::kStandstill, std::max(verdict_due_ - now, look_for_hang / 2)};
  }
  // Where launches cannot be counted, routine captures are all that there is.
  const bool is_working =
      first_launch_ != 0 ? settled_ && now - away_since_ < kQuickestReaction : progress_.is_uncounted;
  if (!is_working || !may_burst) return std::nullopt;
  if (pace_.has_slowed() && bursts_.left >= settings_.burst) return Order{Reason::kSlowdown, settings_.burst};
  // One is always kept for a slowdown.
  if (now >= routine_due_ && (settings_.every_is_fixed || bursts_.left >= 2 * settings_.burst))
    return Order{Reason::kRoutine, settings_.burst};
  return std::nullopt;
}

void Schedule::done(Reason reason, int64_t length, int64_t now) {
  if (reason == Reason::kStandstill) {
    looks_.left = std::max(looks_.left - length, -kLooksInHand);
    if (looked_)
      verdict_due_ = now + std::clamp(now - launched_at_, settings_.hang_after,
                                      std::max(settings_.hang_after, kLongestBetweenLooks));
    return;
  }
  if (reason == Reason::kSlowdown) pace_.mark_explained();
  if (reason == Reason::kSlowdown || !settings_.every_is_fixed) bursts_.left -= length;
  routine_due_ = now + (settings_.every_is_fixed || first_launch_ == 0
                            ? settings_.every
                            : std::max(settings_.every, (now - first_launch_) / kAgeForEachRoutine));
  reaction_ = kQuickestReaction;
}

}  // namespace gapscope::supervisor
