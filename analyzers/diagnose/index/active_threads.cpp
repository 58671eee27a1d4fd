#include "analyzers/diagnose/index/active_threads.h"

#include <bit>

#include "analyzers/diagnose/index/timeline.h"

namespace gapscope {
namespace {

// Shorter sleeps are not worth an entry.
constexpr Ns kLongestNap = 5 * kMs;

// Joins what lists of events show, each of which comes in order of time.
class Runs {
 public:
  void add(const Interval& active) {
    if (active.start < last_.start || active.start > last_.end + kLongestNap) {
      runs_.push_back(last_);
      last_ = {active.start, active.start};
    }
    last_.end = std::max(last_.end, active.end + 1);
  }

  void add_ends(const Interval& wait) {
    add({wait.start, wait.start});
    add({wait.end, wait.end});
  }

  std::vector<Interval> joined() && {
    runs_.push_back(last_);
    return merged(std::move(runs_));
  }

 private:
  std::vector<Interval> runs_;
  Interval last_;
};

bool only_waits(Syscall kind) {
  return waits_for_thread(kind) || waits_for_data(kind) || kind == Syscall::kSleep || kind == Syscall::kSuspend ||
         kind == Syscall::kChildWait;
}

std::vector<Interval> runs_of(const Thread& thread, const Names& names) {
  Runs runs;
  for (const CudaCall& call : thread.cuda_calls) runs.add(call);
  for (const OsCall& call : thread.os_calls) only_waits(names[call]) ? runs.add_ends(call) : runs.add(call);
  for (const OffCpu& off : thread.off_cpu) runs.add_ends(off);
  partition(
      thread.off_cpu, thread.scheduling_known, [](const OffCpu&, const Interval&) {},
      [&](const Interval& on_cpu) { runs.add(on_cpu); });
  for (const Sample& sample : thread.samples) runs.add({sample.time, sample.time});
  for (const Pause& pause : thread.pauses) runs.add(pause);
  for (const Interval& hold : thread.gil_holds) runs.add(hold);
  for (const Range& range : thread.ranges) {
    if (range.kind == RangeKind::kPythonCall) runs.add(range);
  }
  return std::move(runs).joined();
}

}  // namespace

ActiveThreads::ActiveThreads(const Trace& trace, const Names& names) {
  for (const ThreadId id : thread_ids(trace)) {
    for (const Interval& run : runs_of(trace[id], names)) {
      const size_t size_class = std::bit_width(static_cast<uint64_t>(run.length() / kLongestNap));
      if (shelves_.size() <= size_class) shelves_.resize(size_class + 1);
      Shelf& shelf = shelves_[size_class];
      shelf.longest = std::max(shelf.longest, run.length());
      shelf.runs.push_back({run, id});
    }
  }
  for (Shelf& shelf : shelves_)
    sort_nearly_sorted(shelf.runs.begin(), shelf.runs.end(),
                       [](const Run& a, const Run& b) { return a.start < b.start; });
}

std::vector<ThreadId> ActiveThreads::during(const Interval& window) const {
  std::vector<ThreadId> threads;
  for (const Shelf& shelf : shelves_) {
    auto run = std::ranges::lower_bound(shelf.runs, window.start - shelf.longest, {}, &Run::start);
    for (; run != shelf.runs.end() && run->start <= window.end; ++run) {
      if (run->end > window.start) threads.push_back(run->thread);
    }
  }
  std::ranges::sort(threads);
  threads.erase(std::unique(threads.begin(), threads.end()), threads.end());
  return threads;
}

}  // namespace gapscope
