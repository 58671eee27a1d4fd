#include "probes/outside/thread_watch.h"

#include "probes/machine/kernel_files.h"
#include "probes/outside/proc.h"

namespace gapscope::outside {
namespace {

using machine::number_at;
using rec::kMillisecond;

constexpr int64_t kDormantAfter = 2000 * kMillisecond;
constexpr int64_t kDormantPeriod = 10 * kMillisecond;
constexpr int64_t kFewThreads = 100;
constexpr int64_t kPeriodForEachThread = kDormantPeriod / kFewThreads;
// A call that has lasted this long is written at once, in case it never ends and we are killed.
constexpr int64_t kLongSleep = 500 * kMillisecond;
// Faults that read from a file are what a thread is busy with if it sleeps for this share of the time meanwhile.
constexpr double kLeastAsleep = 0.25;

// Words of a stat file, counted from the state.
constexpr size_t kMinorFaults = 7;
constexpr size_t kMajorFaults = 9;
constexpr size_t kUserTicks = 11;
constexpr size_t kSystemTicks = 12;

}  // namespace

ThreadWatch::ThreadWatch(uint32_t pid, uint32_t tid, Duties duties)
    : pid_(pid),
      tid_(tid),
      duties_(duties),
      schedstat_(Descriptor::for_reading(task_file(pid, tid, "schedstat"))),
      stat_(Descriptor::for_reading(task_file(pid, tid, "stat"))),
      syscall_(Descriptor::for_reading(task_file(pid, tid, "syscall"))) {}

bool ThreadWatch::is_due(int64_t now, size_t threads) const {
  const auto count = static_cast<int64_t>(threads);
  const int64_t dormant_after = kDormantAfter * kFewThreads / std::max(count, kFewThreads);
  return now - moved_at_ <= dormant_after || now - read_at_ >= std::max(kDormantPeriod, count * kPeriodForEachThread);
}

void ThreadWatch::look(rec::Pen& pen, rec::Channel& channel, bool last) {
  char buffer[512];
  const std::string_view schedstat = schedstat_.reread(buffer);
  if (schedstat.empty()) return;
  const int64_t read_before = std::exchange(read_at_, rec::clock_now());
  Counts after{number_at(schedstat, 0), number_at(schedstat, 1), number_at(schedstat, 2)};
  const bool moved = read_before == 0 || after.ran != counts_.ran || after.slices != counts_.slices;
  if (moved) end_sleep(pen, channel);
  if (sleep_) sleep_->until = read_at_;
  if (sleep_ && !sleep_->announced && read_at_ - sleep_->since >= kLongSleep)
    sleep_->announced = pen.write(channel, record_of(*sleep_, true));
  if (!moved && !last) return;

  const std::string_view stat = from_state_on(stat_.reread(buffer));
  if (stat.empty()) return;
  after.minor_faults = number_at(stat, kMinorFaults);
  after.major_faults = number_at(stat, kMajorFaults);
  after.user_ticks = number_at(stat, kUserTicks);
  after.system_ticks = number_at(stat, kSystemTicks);
  write_counts(pen, channel, after, read_before);
  if (moved && (stat.front() == 'S' || stat.front() == 'D')) begin_sleep();
}

void ThreadWatch::write_counts(rec::Pen& pen, rec::Channel& channel, const Counts& after, int64_t read_before) {
  const Counts before = std::exchange(counts_, after);
  const rec::Event step = between(std::exchange(moved_at_, read_at_), read_at_);
  if (step.start == 0) {
    if (duties_.usage) pen.write(channel, rec::Watch{between(read_at_, read_at_), rec::Watch::What::kCounters});
    return;
  }
  const uint64_t ran = after.ran - before.ran;
  const uint64_t queued = after.queued - before.queued;
  const uint64_t major_faults = after.major_faults - before.major_faults;
  if (major_faults > 0 && ran + queued <= (1 - kLeastAsleep) * (step.end - step.start))
    pen.write(channel, rec::Hold{step, rec::Hold::Why::kDiskFaults});
  if (!duties_.usage) return;
  pen.write(channel, rec::Usage{step, static_cast<uint64_t>(read_at_ - read_before), ran, queued,
                                after.minor_faults - before.minor_faults + major_faults,
                                after.user_ticks - before.user_ticks, after.system_ticks - before.system_ticks});
}

rec::Blocked ThreadWatch::record_of(const Sleep& sleep, bool open) const {
  const bool on_futex = sleep.call.kind == SystemCall::Kind::kFutex;
  // A long wait with a deadline is no hang. Brief ones have deadlines for other reasons, as the GIL's do.
  const bool timed = on_futex && sleep.call.arguments[3] != 0 && sleep.until - sleep.since >= kLongSleep;
  return {between(sleep.since, sleep.until), timed ? "futex_timedwait" : sleep.call.name, sleep.path, open,
          on_futex ? sleep.call.arguments[0] : 0};
}

void ThreadWatch::begin_sleep() {
  char buffer[256];
  const auto call = system_call_of(pid_, tid_, syscall_.reread(buffer));
  if (!call) return;
  const int64_t now = rec::clock_now();
  sleep_ = Sleep{*call, subject_of(pid_, *call), now, now};
}

// A lock's futex is recorded better by the call that takes the lock, or else is a team's barrier, which samples show.
void ThreadWatch::end_sleep(rec::Pen& pen, rec::Channel& channel, bool goes_on) {
  if (sleep_ && (sleep_->announced || duties_.futexes || sleep_->call.kind != SystemCall::Kind::kFutex))
    pen.write(channel, record_of(*sleep_, goes_on));
  sleep_.reset();
}

void ThreadWatch::finish(rec::Pen& pen, rec::Channel& channel) {
  const int64_t before = read_at_;
  look(pen, channel, true);
  end_sleep(pen, channel, read_at_ != before);
}

}  // namespace gapscope::outside
