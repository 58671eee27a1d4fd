#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <tuple>
#include <vector>

#include "analyzers/diagnose/blame/signs.h"
#include "analyzers/diagnose/blame/slice.h"

namespace gapscope {

// A thread's wait: a blocking call, or time off the CPU in a call that was not traced.
struct Wait : Interval {
  ThreadId thread = ThreadId::kNone;
  const OsCall* call = nullptr;
};

struct Wake {
  ThreadId thread = ThreadId::kNone;
  Ns release = 0;  // when its activity ended
  Link link;
  Confidence confidence = Confidence::kHigh;
};

// Finds who ended a wait. Where the trace does not say, it is the thread whose activity ends just as the waiter
// resumes, wait after wait, and does not end all the time anyway. Safe for concurrent use.
class Wakers {
 public:
  Wakers(const Trace& trace, const Names& names, const Pauses& pauses)
      : trace_(trace), names_(names), pauses_(pauses) {}

  // Threads in `waiting` are not considered.
  std::optional<Wake> find(const Wait& wait, const Chain& waiting) const;

  // The thread of process `pid` that ran through `delay` and finished as it ended.
  ThreadId finisher(int64_t pid, const Interval& delay, ThreadId except) const;

 private:
  // What one other thread did over a thread's waits of one kind.
  struct Score {
    int active = 0;  // it ran at all: members of a pool, and threads made for one job, see only some of the waits
    int at_end = 0;  // it showed a sign as the wait ended
    int midway = 0;  // and also in the middle, where a sign means nothing
  };
  struct Record {
    int waits = 0;
    std::vector<Score> by_thread;
  };

  Sign sign_of(ThreadId other, Syscall kind, Ns resume, Ns length) const {
    return best_sign(trace_, names_, pauses_, other, {kind, resume, length});
  }
  // How likely it is that `other` ended the wait, as a score to compare threads by; 0 if it cannot be believed.
  std::pair<double, Confidence> weigh(const Wait& wait, ThreadId other, const Sign& sign, const Record& record) const;
  Syscall kind_of(const Wait& wait) const { return wait.call != nullptr ? names_[*wait.call] : Syscall::kSemaphore; }
  std::vector<Interval> similar_waits(const Wait& wait) const;
  const Record& record_of(const Wait& wait) const;

  const Trace& trace_;
  const Names& names_;
  const Pauses& pauses_;
  mutable std::mutex mutex_;
  mutable std::map<std::tuple<ThreadId, StringId, int>, Record> records_;
};

}  // namespace gapscope
