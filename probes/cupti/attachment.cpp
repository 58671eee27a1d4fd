#include "probes/cupti/attachment.h"

#include <sched.h>

#include <cstdlib>

#include "probes/channel/thread_id.h"
#include "probes/cupti/driver.h"
#include "probes/cupti/nursery.h"
#include "probes/cupti/selection.h"
#include "probes/format/job_place.h"

namespace gapscope::cupti {
namespace {

Attachment* the_attachment = nullptr;

// A program may set these variables itself, but it does so before it uses CUDA.
Library load_for_this_process(const rec::Channel& channel) {
  Library library = Library::load(channel.cupti_path);
  const auto place = rec::own_job_place();
  library.in_distributed_job = place ? place->world_size != 1 : std::getenv("MASTER_ADDR") != nullptr;
  return library;
}

}  // namespace

Attachment::Attachment(rec::Channel& channel, Use& use)
    : channel_(channel), use_(use), library_(load_for_this_process(channel)) {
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

void Attachment::attach(bool switchably) {
  const Nursery nursery(channel_, use_);
  starter_ = rec::thread_id();
  library_.is_switched = switchably;
  if (switchably) pool_.reset();
  muted_ = false;
  library_.check(library_.cuptiSubscribe(&subscriber_, on_call, this), "accept a subscriber");
  attached_ = true;
  try {
    library_.check(library_.cuptiSetThreadIdType(CUPTI_ACTIVITY_THREAD_ID_TYPE_SYSTEM), "use the system's thread ids");
    tuning_.apply(library_);
    library_.check(library_.cuptiActivityRegisterCallbacks(lend_buffer, take_buffer), "take buffers");
    enable_records(library_);
  } catch (const Unavailable&) {
    stand_down();
    throw;
  }
}

void Attachment::mute() {
  disable_records(library_);
  library_.cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
  muted_ = true;
}

// NVIDIA asks that this be done at the end of a call, so we make one.
void Attachment::detach() {
  detacher_ = rec::thread_id();
  library_.cuptiEnableDomain(1, subscriber_, CUPTI_CB_DOMAIN_DRIVER_API);
  make_driver_call();
  if (detacher_.exchange(0) != 0) return void(library_.cuptiEnableDomain(0, subscriber_, CUPTI_CB_DOMAIN_DRIVER_API));
  attached_ = muted_ = false;
  ++channel_.detachments;
}

void Attachment::on_call(void* self, CUpti_CallbackDomain /*domain*/, CUpti_CallbackId /*id*/, const void* call) {
  auto& attachment = *static_cast<Attachment*>(self);
  if (static_cast<const CUpti_CallbackData*>(call)->callbackSite != CUPTI_API_EXIT ||
      attachment.detacher_ != rec::thread_id())
    return;
  attachment.detacher_ = 0;
  attachment.tuning_.undo(attachment.library_);
  attachment.library_.cuptiFinalize();
}

void Attachment::stand_down() {
  if (!attached_.exchange(false)) return;
  mute();  // the next client must get no buffer of ours
  tuning_.undo(library_);
  library_.cuptiUnsubscribe(subscriber_);
}

}  // namespace gapscope::cupti
