#pragma once

#include <map>
#include <set>

#include "collectors/model/trace_builder.h"
#include "collectors/recording/scheduling.h"
#include "collectors/recording/unwrapped_calls.h"
#include "probes/format/records.h"

namespace gapscope::recording {

// Puts what was recorded of the host's threads into a trace.
class HostSide {
 public:
  explicit HostSide(TraceBuilder& builder) : builder_(builder) {}

  void add(const rec::LibcCall& call, Interval time, StackId stack);
  void add(const rec::Hold& hold, Interval time);
  void add(const rec::Usage& usage, Interval time);
  void add(const rec::Faults& faults, Interval time) { extras_of(faults).quick_faults.push_back(time); }
  void add(const rec::Watch& watch, Interval time);
  void add(const rec::ThreadName& name, Interval time);
  void add(const rec::Birth& birth, Interval time);
  void add(const rec::Blocked& blocked, Interval time);
  void add(const rec::Awaits& awaits, Interval time);
  void add(const rec::GilHold& hold, Interval time);
  void add(const rec::Annotation& range, Interval time);
  void add_stop(const rec::Event& thread, Ns time) { extras_of(thread).stops.insert(time); }
  void add_to_every_process(const Pause& pause) { everywhere_.push_back(pause); }

  bool saw_libc() const { return !libc_since_.empty(); }

  // Adds to a finished trace what follows from all records together. Pauses are left unsorted.
  void complete(Trace& trace, Interval recorded) const;

 private:
  struct Extras {
    std::vector<Interval> waits;
    std::vector<CounterStep> steps;
    std::vector<Interval> quick_faults;
    std::optional<Ns> counted_since;
    std::optional<WaitEdge> birth;
    std::map<Ns, SeenCall> seen_calls;  // by start
    std::map<Ns, Range> open_ranges;    // by start
    std::set<Ns> stops;                 // of ours, in a sleep
    std::vector<Interval> disk_faults;
    std::pair<bool, Ns> named{false, -kForever};  // whether by Python, and when
    bool ends_in_run = false;                     // its last call stands for a run of fast ones
  };

  Extras& extras_of(const rec::Event& event) { return extras_[builder_.thread_id(event.pid, event.tid)]; }
  void add_scheduling(Trace& trace, Interval recorded) const;
  void add_seen_calls(const Trace& trace, Thread& thread, const Extras& extras, Ns end) const;
  void add_shared_pauses(Trace& trace) const;
  void add_gil_collections(Trace& trace) const;

  TraceBuilder& builder_;
  std::map<ThreadId, Extras> extras_;
  std::map<int64_t, Ns> libc_since_;                       // by pid
  std::map<int64_t, std::vector<Pause>> gil_collections_;  // by pid
  std::vector<Pause> everywhere_;
  std::map<int64_t, std::pair<uint64_t, uint64_t>> gils_;  // by pid: the address and the size
};

}  // namespace gapscope::recording
