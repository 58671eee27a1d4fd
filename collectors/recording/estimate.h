#pragma once

#include "collectors/model/trace.h"
#include "probes/format/records.h"

namespace gapscope::recording {

// Works out when the GPU is busy, for a job that was seen only from outside: it runs dry while the launching thread is
// away, once what was queued is done.
class Estimate {
 public:
  void add(const rec::Gpu& gpu);
  void add(const rec::Stalled& stalled) { users_[stalled.pid].stalled = stalled.tid; }
  void add(const rec::Utilisation& utilisation);

  // Gives a finished trace a device for each process that uses a GPU.
  void add_devices(Trace& trace) const;

 private:
  struct User {
    uint32_t gpu = 0;
    std::string name;
    double busy = 0;  // summed over the readings
    double memory = 0;
    int readings = 0;
    uint32_t stalled = 0;  // the thread that launched last, if it is known that none launches now
  };

  std::map<int64_t, User> users_;  // by pid
};

// For a job that did no GPU work, and whose first process this is.
void add_absent_device(Trace& trace, int64_t pid);

}  // namespace gapscope::recording
