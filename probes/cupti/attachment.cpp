#include "probes/cupti/attachment.h"

#include <sched.h>

#include <cerrno>
#include <cstdlib>
#include <thread>
#include <utility>

#include "probes/cupti/selection.h"
#include "probes/format/job_place.h"

namespace gapscope::cupti {
namespace {

// After a sync the GPU's queue is empty, which is the cheapest moment to detach. Some programs seldom make one.
constexpr int64_t kWaitForSync = 300 * rec::kMillisecond;

Attachment* the_attachment = nullptr;

// While this lives and holds, no stream is being captured.
class NoCapture {
 public:
  explicit NoCapture(Use& use) : use_(use) {
    use_.switching = true;
    holds_ = use_.captures == 0;
  }
  NoCapture(const NoCapture&) = delete;
  NoCapture& operator=(const NoCapture&) = delete;
  ~NoCapture() { use_.switching = false; }

  explicit operator bool() const { return holds_; }

 private:
  Use& use_;
  bool holds_ = false;
};

// A program may set these variables itself, but it does so before it uses CUDA.
Library load_for_this_process(const rec::Channel& channel) {
  Library library = Library::load(channel.cupti_path);
  const auto place = rec::own_job_place();
  library.in_distributed_job = place ? place->world_size != 1 : std::getenv("MASTER_ADDR") != nullptr;
  return library;
}

}  // namespace

Attachment::Attachment(rec::Channel& channel, Use& use, pid_t starter)
    : channel_(channel), use_(use), starter_(starter), library_(load_for_this_process(channel)) {
  the_attachment = this;
}

// CUPTI asks on the thread that launches, and gives back on any.
void Attachment::lend_buffer(uint8_t** bytes, size_t* size, size_t* most_records) {
  Attachment& self = *the_attachment;
  if (!is_our_thread(self.starter_)) self.channel_.launch_cpus.add(sched_getcpu());
  const auto buffer = self.pool_.lend();
  *bytes = buffer.data();
  *size = buffer.size();
  *most_records = 0;
}

void Attachment::take_buffer(CUcontext /*context*/, uint32_t /*stream*/, uint8_t* bytes, size_t /*size*/,
                             size_t filled) {
  Attachment& self = *the_attachment;
  self.pool_.take_back({bytes, filled});
  if (is_our_thread(self.starter_)) rec::keep_off_launch_cpus(self.channel_);
}

bool Attachment::attach() {
  if (State asked = State::kToDetach; state_.compare_exchange_strong(asked, State::kAttached)) follow_calls(false);
  if (state_ == State::kJustDetached) tidy();
  if (state_ != State::kDetached) return state_ == State::kAttached;
  const NoCapture no_capture(use_);
  if (!no_capture) return false;
  pool_.prepare();
  library_.check(library_.cuptiSubscribe(&subscriber_, on_call, this), "accept a subscriber");
  state_ = State::kAttached;
  try {
    library_.check(library_.cuptiSetThreadIdType(CUPTI_ACTIVITY_THREAD_ID_TYPE_SYSTEM), "use the system's thread ids");
    tuning_.apply(library_);
    library_.check(library_.cuptiActivityRegisterCallbacks(lend_buffer, take_buffer), "take buffers");
    enable_records(library_);
  } catch (const Unavailable&) {
    stand_down();
    throw;
  }
  return true;
}

void Attachment::follow_calls(bool on) const {
  for (const auto domain : {CUPTI_CB_DOMAIN_RUNTIME_API, CUPTI_CB_DOMAIN_DRIVER_API})
    library_.cuptiEnableDomain(on ? 1 : 0, subscriber_, domain);
}

void Attachment::ask_to_detach() {
  if (state_ != State::kAttached) return;
  asked_at_ = rec::clock_now();
  follow_calls(true);
  state_ = State::kToDetach;
}

void Attachment::on_call(void* self, CUpti_CallbackDomain /*domain*/, CUpti_CallbackId /*id*/, const void* call) {
  auto& attachment = *static_cast<Attachment*>(self);
  const auto& about = *static_cast<const CUpti_CallbackData*>(call);
  if (about.callbackSite != CUPTI_API_EXIT || attachment.state_ != State::kToDetach) return;
  const std::string_view name = about.functionName;
  const bool launches = name.find("Launch") != name.npos && rec::clock_now() - attachment.asked_at_ >= kWaitForSync;
  if (launches || name.find("Synchronize") != name.npos) attachment.detach_now();
}

void Attachment::detach_now() {
  if (State asked = State::kToDetach; !state_.compare_exchange_strong(asked, State::kDetaching)) return;
  const int saved = errno;
  bool detached = false;
  if (const NoCapture no_capture(use_); no_capture) {
    tuning_.undo(library_);
    library_.cuptiFinalize();
    subscriber_ = nullptr;
    ++channel_.detachments;
    detached = true;
  }
  state_ = detached ? State::kJustDetached : State::kToDetach;
  errno = saved;
}

void Attachment::tidy() {
  if (state_ == State::kToDetach || state_ == State::kAttached) pool_.discard();
  if (state_ != State::kJustDetached) return;
  pool_.release();
  state_ = State::kDetached;
}

void Attachment::stand_down() {
  if (State asked = State::kToDetach; state_.compare_exchange_strong(asked, State::kAttached)) follow_calls(false);
  while (state_ == State::kDetaching) std::this_thread::yield();
  if (state_ != State::kAttached) return;
  disable_records(library_);
  library_.cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);  // the next client must get no buffer of ours
  tuning_.undo(library_);
  library_.cuptiUnsubscribe(std::exchange(subscriber_, nullptr));
  state_ = State::kDetached;
}

}  // namespace gapscope::cupti
