#include "probes/cupti/switcher.h"

#include <cerrno>
#include <cstdlib>
#include <utility>

#include "probes/channel/pen.h"
#include "probes/cupti/driver.h"
#include "probes/cupti/lull.h"

namespace gapscope::cupti {
namespace {

using rec::kMillisecond;

// After the program's own sync the GPU is idle anyway, on all ranks at once. Some programs seldom make one.
constexpr int64_t kWaitForSync = 300 * kMillisecond;
constexpr int64_t kShortestPatience = 50 * kMillisecond;  // each try that fails doubles it
constexpr int64_t kBetweenSteps = 20 * kMillisecond;
// A recording has no other way to see the GPU, so it waits for longer queues: of up to 3.2 s, against 0.8 s.
constexpr int kTriesOfWatch = 5;
constexpr int kTriesOfRecording = 7;
constexpr int64_t kPauseAfterQuickTries = 60'000 * kMillisecond;

Switcher* the_switcher = nullptr;

}  // namespace

Switcher::Switcher(rec::Channel& channel, Use& use, void (*at_exit)())
    : channel_(channel), use_(use), at_exit_(at_exit) {
  the_switcher = this;
  if (channel_.watching) return;
  attachment_.emplace(channel_, use_);
  const bool can_leave = why_unsafe() == nullptr;
  if (channel_.recording_gpu || !can_leave) attach(can_leave);
}

// Of the next step. Null if it is safe.
const char* Switcher::why_unsafe() {
  const bool is_attached = attachment_->is_attached();
  if (is_attached && !attachment_->library().is_switched) return "CUPTI was attached for the whole run";
  if (!use_.hooked) return "the program is linked straight to the driver, so CUPTI cannot be attached in mid-run";
  if (!can_see_gpus_drain()) return "attaching CUPTI in mid-run needs the driver of CUDA 12.5 or later";
  if (!attachment_->library().can_be_switched())
    return "only the CUPTI of CUDA 13 and later can safely be attached in mid-run";
  // Detaching breaks graphs. So a recording attaches CUPTI for good, and a watch does without.
  if (use_.has_graphs && (is_attached || channel_.watching))
    return "the program uses CUDA graphs, which detaching CUPTI would break";
  if (channel_.watching && !is_attached && attachments_ >= channel_.most_bursts)
    return "the process has had its --max-bursts, each of which leaves some memory behind in CUPTI";
  return nullptr;
}

// Handlers run last first, so ours must be registered after whatever CUPTI has just set up.
void Switcher::attach(bool switchably) {
  ++attachments_;
  attachment_->attach(switchably);
  std::atexit(at_exit_);
}

bool Switcher::want(bool attached) {
  const std::lock_guard lock(mutex_);
  if (!failure_.empty()) throw Unavailable(std::exchange(failure_, ""));
  if (given_up_ || (!attached && !attachment_)) return false;
  if (!attachment_) attachment_.emplace(channel_, use_);
  if (std::exchange(wanted_, attached) != attached) {
    asked_at_ = rec::clock_now();
    next_try_ = std::min(next_try_, asked_at_ + kBetweenSteps);
    failed_tries_ = 0;
  }
  if (!attached || attachment_->is_muted()) attachment_->pool().discard();
  const char* why = is_as_wanted() ? nullptr : why_unsafe();
  if (why != nullptr && attached) throw Unavailable(why);
  if (why != nullptr && channel_.watching && !std::exchange(told_of_staying_, true))
    rec::write_note(
        channel_, std::string("GPU activity goes on being traced between bursts, which slows launches: ") + why + ".");
  if (is_as_wanted() || why != nullptr) {
    use_.take_turn = nullptr;
  } else {
    use_.take_turn = [](bool after_wait) { the_switcher->take_turn(after_wait); };
  }
  return attached && is_as_wanted();
}

// Once muted, it is detached before it is attached again.
bool Switcher::is_as_wanted() const { return attachment_->is_attached() == wanted_ && !attachment_->is_muted(); }

void Switcher::take_step() {
  if (attachment_->is_muted()) return attachment_->detach();
  attachment_->is_attached() ? attachment_->mute() : attach(true);
}

void Switcher::take_turn(bool after_wait) {
  const std::unique_lock lock(mutex_, std::try_to_lock);
  const int64_t now = rec::clock_now();
  if (!lock || given_up_ || is_as_wanted() || use_.captures > 0 || now < next_try_) return;
  if (!after_wait && now < asked_at_ + kWaitForSync) return;
  const int saved = errno;
  const int quick_tries = channel_.watching ? kTriesOfWatch : kTriesOfRecording;
  const int64_t patience = kShortestPatience << std::min(failed_tries_, quick_tries - 1);
  try {
    if (const Lull lull(channel_, use_, patience); lull && why_unsafe() == nullptr) {
      take_step();
      next_try_ = rec::clock_now() + kBetweenSteps;
    } else if (++failed_tries_ < quick_tries) {
      next_try_ = rec::clock_now() + patience;
    } else if (wanted_) {
      // A kernel that runs on for good would make each burst hold the program up for nothing.
      throw Unavailable("the GPU was never idle, which attaching CUPTI in mid-run needs");
    } else {
      next_try_ = rec::clock_now() + kPauseAfterQuickTries;
    }
  } catch (const std::exception& error) {
    failure_ = error.what();
    given_up_ = true;
  }
  errno = saved;
}

void Switcher::give_up() {
  const std::lock_guard lock(mutex_);
  given_up_ = true;
  use_.take_turn = nullptr;
}

void Switcher::stand_down() {
  give_up();
  if (attachment_) attachment_->stand_down();
}

}  // namespace gapscope::cupti
