#pragma once

#include <optional>
#include <string>

#include "probes/channel/pen.h"
#include "probes/outside/descriptor.h"
#include "probes/outside/system_calls.h"

namespace gapscope::outside {

// Reads one thread's counters and, when they have moved, where it now stands in the kernel. That shows every call that
// blocks, whether libc makes it or not, and one that never returns.
class ThreadWatch {
 public:
  // What nothing else records, and this must.
  struct Duties {
    bool usage = false;    // the counters themselves, in place of perf's events
    bool futexes = false;  // even brief waits on them, in place of the wrappers of locks
  };

  ThreadWatch(uint32_t pid, uint32_t tid, Duties duties);

  // Programs keep hundreds of idle threads. One that has stood still is read less often, and the more so the
  // more threads there are.
  bool is_due(int64_t now, size_t threads) const;
  void look(rec::Pen& pen, rec::Channel& channel, bool last = false);

  // When it has ended, or is no longer watched.
  void finish(rec::Pen& pen, rec::Channel& channel);

 private:
  struct Counts {
    uint64_t ran = 0;
    uint64_t queued = 0;
    uint64_t slices = 0;
    uint64_t minor_faults = 0;
    uint64_t major_faults = 0;
    uint64_t user_ticks = 0;
    uint64_t system_ticks = 0;
  };
  struct Sleep {
    SystemCall call;
    std::string path;
    int64_t since = 0;
    int64_t until = 0;
    bool announced = false;
  };

  rec::Event between(int64_t start, int64_t end) const { return {pid_, tid_, start, end}; }
  void write_counts(rec::Pen& pen, rec::Channel& channel, const Counts& after, int64_t read_before);
  rec::Blocked record_of(const Sleep& sleep, bool open) const;
  void begin_sleep();
  void end_sleep(rec::Pen& pen, rec::Channel& channel, bool goes_on = false);

  uint32_t pid_;
  uint32_t tid_;
  Duties duties_;
  Descriptor schedstat_;
  Descriptor stat_;
  Descriptor syscall_;
  Counts counts_;
  int64_t read_at_ = 0;
  int64_t moved_at_ = 0;
  std::optional<Sleep> sleep_;
};

}  // namespace gapscope::outside
