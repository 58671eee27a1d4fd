#pragma once

#include "probes/channel/channel.h"
#include "probes/cupti/buffer_pool.h"
#include "probes/cupti/library.h"
#include "probes/cupti/stand_down.h"
#include "probes/cupti/tuning.h"

namespace gapscope::cupti {

// CUPTI's hold on this process. It slows every launch even with its records switched off, so it is detached whenever
// nothing is recorded. There is one, and it is never destroyed: CUPTI may call back until the process is gone.
class Attachment {
 public:
  // Throws Unavailable.
  Attachment(rec::Channel& channel, Use& use, pid_t starter);

  const Library& library() const { return library_; }
  BufferPool& pool() { return pool_; }

  // Returns false if that has to wait. Throws Unavailable.
  bool attach();

  // NVIDIA allows detaching only at the end of one of the program's CUDA calls, so this only asks for it.
  void ask_to_detach();

  // While nothing is recorded.
  void tidy();

  // Leaves CUPTI to another client.
  void stand_down();

 private:
  enum class State : uint8_t { kDetached, kAttached, kToDetach, kDetaching, kJustDetached };

  static void CUPTIAPI lend_buffer(uint8_t** bytes, size_t* size, size_t* most_records);
  static void CUPTIAPI take_buffer(CUcontext context, uint32_t stream, uint8_t* bytes, size_t size, size_t filled);
  static void CUPTIAPI on_call(void* self, CUpti_CallbackDomain domain, CUpti_CallbackId id, const void* call);

  void follow_calls(bool on) const;
  void detach_now();

  rec::Channel& channel_;
  Use& use_;
  const pid_t starter_;
  const Library library_;
  Tuning tuning_;
  BufferPool pool_;
  CUpti_SubscriberHandle subscriber_ = nullptr;
  std::atomic<State> state_ = State::kDetached;
  std::atomic<int64_t> asked_at_ = 0;
};

}  // namespace gapscope::cupti
