#pragma once

#include "probes/supervisor/observer.h"
#include "probes/supervisor/pace.h"
#include "probes/supervisor/progress.h"
#include "probes/supervisor/settings.h"

namespace gapscope::supervisor {

// Decides when a watch takes a burst, and when it looks at a job that stands still. It reads no clock of its own.
class Schedule {
 public:
  struct Order {
    Capture::Reason reason;
    int64_t length;
  };

  Schedule(const WatchSettings& settings, int64_t now);

  // Returns how long the GPU has been left alone, if launches have just resumed after a stall or a look.
  std::optional<int64_t> note(int64_t now, const Progress& progress);

  std::optional<Order> next(int64_t now, bool may_burst);
  void done(Capture::Reason reason, int64_t length, int64_t now);

  int64_t quiet_since() const { return launched_at_; }
  const Pace& pace() const { return pace_; }

 private:
  static constexpr int64_t kQuickestReaction = 250 * rec::kMillisecond;

  // Time that may be spent, and that comes back slowly.
  struct Allowance {
    double share;  // of the run
    int64_t most;
    int64_t left = most;

    void earn(int64_t time) { left = std::min(most, left + static_cast<int64_t>(share * static_cast<double>(time))); }
  };

  int64_t time_to_verdict() const;
  std::optional<int64_t> note_launches(int64_t now);

  WatchSettings settings_;
  Allowance bursts_;
  Allowance looks_;
  Pace pace_;
  Progress progress_;
  int64_t noted_at_;
  int64_t launched_at_;
  int64_t away_since_;                    // it has neither launched nor waited for the GPU since
  int64_t reaction_ = kQuickestReaction;  // to that
  int64_t first_launch_ = 0;
  int64_t steady_since_;
  bool settled_ = false;  // its start-up is over
  bool looked_ = false;   // at this standstill
  int64_t verdict_due_;
  int64_t routine_due_;
  int64_t second_start_;
  uint64_t launches_before_second_ = 0;
};

}  // namespace gapscope::supervisor
