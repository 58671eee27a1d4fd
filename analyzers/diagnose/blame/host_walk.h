#pragma once

#include <optional>
#include <vector>

#include "analyzers/diagnose/blame/indexed_trace.h"
#include "analyzers/diagnose/blame/slice.h"

namespace gapscope {

// Up to this size a copy costs its round trip, not its bytes.
constexpr uint64_t kTinyCopyBytes = 64 * 1024;

// A gap and the work on either side of it.
struct GapSite {
  const Device& device;
  Interval gap;
  const GpuWork* previous;  // null before the first work
  const GpuWork& next;
};

// Names what one thread was doing, following its waits to other threads. It emits slices only for what is worth
// naming; the brief steps in between stay open, and go to whatever the gap was mainly about.
//
// The order of precedence is the nesting in walk(): the time before the thread was started, a pause of the process, a
// pause of the thread, a CUDA call, a libc call, time off the CPU, time on it. The rules for each are in walk_cuda.cpp,
// walk_libc.cpp and walk_cpu.cpp.
class HostWalk {
 public:
  HostWalk(const IndexedTrace& index, const GapSite& site, ThreadId thread, std::vector<Slice>& slices)
      : index_(index), trace_(index.trace), names_(index.names), site_(site), id_(thread), slices_(slices) {}

  void walk(Interval window) const;

 private:
  const Thread& thread() const { return trace_[id_]; }
  Hop hop() const { return {id_}; }
  Hop hop(const CudaCall& call) const { return {id_, call.name}; }
  Hop hop(const OsCall& call) const { return {id_, call.name, call.stack, call.path}; }
  Hop hop(const Wait& wait) const { return wait.call != nullptr ? hop(*wait.call) : hop(); }

  Slice& emit(const Interval& part, Cause cause, Basis basis, Confidence confidence, const Hop& own,
              ThreadId culprit = ThreadId::kNone) const;
  // Walks the waker's time in place of ours.
  void hand_over(const Interval& part, const Hop& own, const Wake& wake) const;
  void in_pause(const Pauses::Known& pause, const Interval& part) const;
  void between_cuda_calls(const Interval& window) const;

  // walk_cuda.cpp
  void in_cuda_call(const CudaCall& call, const Interval& part) const;
  void in_driver(const CudaCall& call, const Interval& part) const;
  void in_slow_call(const CudaCall& call, const Interval& part) const;
  void in_late_sync(const CudaCall& call, const Interval& part) const;
  bool behind_driver_lock(const Hop& own, const Interval& part, bool lock_seen) const;

  // walk_libc.cpp
  bool is_incidental(const OsCall& call) const;
  void in_os_call(const OsCall& call, const Interval& part) const;
  void in_read(const OsCall& call, const Interval& part) const;
  void awaiting_input(const OsCall& call, const Interval& part, Basis basis, Confidence confidence) const;
  void in_thread_wait(const OsCall& call, const Interval& part) const;
  void follow(const Wait& wait, const Interval& part, const Wake& wake) const;
  ThreadId gil_holder(const Interval& part) const;

  // walk_cpu.cpp
  bool may_stop_the_world(ThreadId runner, const Interval& stop) const;
  bool held_off_cpu(const OffCpu& off, const Interval& part, const Hop& own, bool should_run) const;
  bool behind_teammate(const Interval& part) const;
  void in_untraced_wait(const OffCpu& off, const Interval& part) const;
  void on_cpu(const std::vector<Interval>& parts) const;

  // walk_ranges.cpp. `otherwise` has the judgement for time that no range explains.
  void in_ranges(const Interval& part, const Slice& otherwise) const;
  void among_ranges(const Interval& part, const Slice& otherwise) const;
  bool in_telling_range(const Interval& part) const;
  void in_plain_range(const Interval& part, const Slice& otherwise) const;
  bool behind_python_thread(const Interval& part, const Hop& own, bool interpreting) const;

  const IndexedTrace& index_;
  const Trace& trace_;
  const Names& names_;
  const GapSite& site_;
  ThreadId id_;
  std::vector<Slice>& slices_;

  // How the walk came to this thread.
  Chain waiting_;
  Link link_;
  Confidence confidence_ = Confidence::kHigh;
  bool took_over_ = false;  // between a backward pass and its caller
};

}  // namespace gapscope
