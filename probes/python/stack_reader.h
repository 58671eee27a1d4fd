#pragma once

#include "probes/python/codes.h"

namespace gapscope::python {

// Reads one thread's Python stack again and again, while it runs.
class StackReader {
 public:
  StackReader(Objects& objects, Codes& codes, Address interpreter, Address state)
      : objects_(objects), codes_(codes), interpreter_(interpreter), state_(state) {}

  // Copies the frames, which takes microseconds. Returns false if they did not hang together.
  bool copy();

  // The thread as the last copy had it. Its state may be reused for another, so this can change.
  Address pthread() const { return pthread_; }

  // The numbers of the copied frames' lines, innermost first; null if they are no frames after all. While the thread
  // idles in an event loop, the coroutine that it mostly runs stands on top, at the line that awaits.
  const std::vector<uint32_t>* lines();

  // Of the threading.Thread that the last lines() were in; empty if there is none.
  std::string thread_name();
  Address thread_object() const;

  // What the frames of the last lines() refer to, innermost first. Some slots are stale, and point to anything.
  struct Slots {
    Place place;
    std::vector<Address> locals;
    std::vector<Address> values;
  };
  std::vector<Slots> slots(size_t most_frames) const;

 private:
  struct Coroutine {
    Address frame = 0;
    Address code = 0;
    int lead = 0;  // how much more often it was seen running than the others

    void vote(Address seen_frame, Address seen_code);
  };

  RawFrame raw_frame(std::string_view bytes) const;
  Address pointer_at(Address address);
  std::vector<RawFrame> awaiting_frames();
  Address awaited_frame(Address frame, std::string_view bytes);

  Objects& objects_;
  Codes& codes_;
  Address interpreter_;
  Address state_;
  Address pthread_ = 0;
  Snapshot snapshot_;
  std::vector<RawFrame> copied_;
  std::vector<Address> addresses_;  // of `copied_`
  std::vector<RawFrame> placed_;    // the frames that `places_` are of
  std::vector<Place> places_;
  std::vector<uint32_t> lines_;
  Coroutine usual_;
};

}  // namespace gapscope::python
