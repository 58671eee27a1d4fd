#pragma once

#include <optional>
#include <vector>

#include "analyzers/diagnose/blame/gap_site.h"
#include "analyzers/diagnose/blame/slice.h"
#include "analyzers/diagnose/index/indexed_trace.h"

namespace gapscope {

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
  Hop hop(const CudaCall& call) const { return hop_in(trace_, id_, call); }
  Hop hop(const OsCall& call) const { return hop_in(id_, call); }
  Hop hop(const Wait& wait) const { return wait.call != nullptr ? hop(*wait.call) : hop(); }

  Slice& emit(const Interval& part, Cause cause, Basis basis, Confidence confidence, const Hop& own,
              ThreadId culprit = ThreadId::kNone) const;
  // Walks the waker's time in place of ours.
  void hand_over(const Interval& part, const Hop& own, const Wake& wake) const;
  // The same, for a wait that may be for input.
  void follow(const Wait& wait, const Interval& part, const Wake& wake) const;
  std::optional<Wake> find(const Wait& wait) const { return index_.waits.find(wait, waiting_); }
  void in_pause(const Pauses::Known& pause, const Interval& part) const;
  void in_gil_wait(const Pause& pause, const Interval& part) const;
  void between_cuda_calls(const Interval& window) const;

  // walk_cuda.cpp
  void in_cuda_call(const CudaCall& call, const Interval& part) const;
  void in_driver(const CudaCall& call, const Interval& part) const;
  void in_slow_call(const CudaCall& call, const Interval& part) const;
  void in_late_sync(const CudaCall& call, const Interval& part) const;
  bool behind_driver_lock(const Hop& own, const Interval& part, const OsCall* lock = nullptr) const;

  // walk_libc.cpp
  bool is_incidental(const OsCall& call) const;
  void in_os_call(const OsCall& call, const Interval& part) const;
  void in_read(const OsCall& call, const Interval& part) const;
  void awaiting_input(const OsCall& call, const Interval& part, Basis basis, Confidence confidence) const;
  void in_thread_wait(const OsCall& call, const Interval& part) const;
  void in_stream_write(const OsCall& call, const Interval& part) const;
  void in_sleep(const OsCall& call, const Interval& part) const;

  // walk_cpu.cpp
  bool held_off_cpu(const OffCpu& off, const Interval& part, const Hop& own, bool should_run) const;
  Interval until_woken(const Wait& wait, const Interval& part) const;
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
  Crossing crossing_;
  bool took_over_ = false;  // between a backward pass and its caller
};

}  // namespace gapscope
