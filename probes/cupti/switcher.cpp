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
constexpr int kMostDoublings = 4;
constexpr int kQuickTries = 5;
constexpr int64_t kPauseAfterQuickTries = 60'000 * kMillisecond;

Switcher* the_switcher = nullptr;

}  // namespace

Switcher::Switcher(rec::Channel& channel, Use& use, void (*at_exit)())
    : channel_(channel), use_(use), at_exit_(at_exit) {
  the_switcher = this;
  if (channel_.watching) return;
  attachment_.emplace(channel_, use_);
  // It is not known yet whether the program will use graphs.
  if (channel_.recording_gpu || why_unsafe() != nullptr || !attachment_->library().can_be_switched_under_graphs())
    attach(false);
}

// Null if it is safe.
const char* Switcher::why_unsafe() {
  if (!use_.hooked)
    return "the program is linked straight to the driver, so CUPTI cannot safely be attached in mid-run";
  if (!can_see_gpus_drain()) return "attaching CUPTI in mid-run needs the driver of CUDA 12.5 or later";
  if (use_.has_graphs && !attachment_->library().can_be_switched_under_graphs())
    return "the program uses CUDA graphs, under which only the CUPTI of CUDA 12.8 and later can be attached in mid-run";
  return nullptr;
}

// Handlers run last first, so ours must be registered after whatever CUPTI has just set up.
void Switcher::attach(bool in_mid_run) {
  attachment_->attach(in_mid_run);
  std::atexit(at_exit_);
}

bool Switcher::want(bool attached) {
  const std::lock_guard lock(mutex_);
  if (!failure_.empty()) throw Unavailable(std::exchange(failure_, ""));
  if (given_up_ || (!attached && !attachment_)) return false;
  if (!attachment_) attachment_.emplace(channel_, use_);
  if (std::exchange(wanted_, attached) != attached) {
    asked_at_ = rec::clock_now();
    next_try_ = failed_tries_ = 0;
  }
  const bool is_attached = attachment_->is_attached();
  if (is_attached && !attached) attachment_->pool().discard();
  const char* why = is_attached != attached ? why_unsafe() : nullptr;
  if (why != nullptr && attached) throw Unavailable(why);
  use_.take_turn = nullptr;
  if (is_attached != attached && why == nullptr)
    use_.take_turn = [](bool after_wait) { the_switcher->take_turn(after_wait); };
  return is_attached && attached;
}

void Switcher::take_turn(bool after_wait) {
  const std::unique_lock lock(mutex_, std::try_to_lock);
  const int64_t now = rec::clock_now();
  if (!lock || given_up_ || attachment_->is_attached() == wanted_ || use_.captures > 0 || now < next_try_ ||
      (!after_wait && now < asked_at_ + kWaitForSync))
    return;
  const int saved = errno;
  const int64_t patience = kShortestPatience << std::min(failed_tries_, kMostDoublings);
  try {
    if (const Lull lull(channel_, use_, patience); lull && why_unsafe() == nullptr)
      wanted_ ? attach(true) : attachment_->detach();
  } catch (const std::exception& error) {
    failure_ = error.what();
    given_up_ = true;
  }
  const bool is_done = attachment_->is_attached() == wanted_;
  if (is_done) use_.take_turn = nullptr;
  if (!is_done) next_try_ = rec::clock_now() + (++failed_tries_ < kQuickTries ? patience : kPauseAfterQuickTries);
  // A kernel that runs on for good would make each burst hold the program up for nothing.
  if (wanted_ && failed_tries_ == kQuickTries) {
    failure_ = "the GPU never came to rest, which attaching CUPTI in mid-run needs";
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
