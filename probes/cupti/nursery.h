#pragma once

#include <sched.h>
#include <sys/prctl.h>

#include <csignal>

#include "probes/channel/pen.h"
#include "probes/channel/thread_id.h"
#include "probes/cupti/stand_down.h"

namespace gapscope::cupti {

// While this lives, the threads that the calling thread starts, CUPTI's among them, inherit what suits a thread of
// ours: a name that the analysis ignores, no signal that is meant for the program, and all of the job's CPUs, even
// if the program has pinned itself to one.
class Nursery {
 public:
  Nursery(rec::Channel& channel, Use& use) : channel_(channel) {
    const auto supervisor = static_cast<pid_t>(channel.supervisor);
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &signals_);
    prctl(PR_GET_NAME, name_);
    prctl(PR_SET_NAME, kThreadName);
    widened_ = sched_getaffinity(0, sizeof own_cpus_, &own_cpus_) == 0 &&
               sched_getaffinity(supervisor, sizeof job_cpus_, &job_cpus_) == 0 && !CPU_EQUAL(&own_cpus_, &job_cpus_) &&
               sched_setaffinity(0, sizeof job_cpus_, &job_cpus_) == 0;
    if (CPU_COUNT(&job_cpus_) > 1) use.starter = rec::thread_id();
  }
  Nursery(const Nursery&) = delete;
  Nursery& operator=(const Nursery&) = delete;
  ~Nursery() {
    if (widened_) sched_setaffinity(0, sizeof own_cpus_, &own_cpus_);
    prctl(PR_SET_NAME, name_);
    const int64_t now = rec::clock_now();
    rec::write_once(channel_, rec::ThreadName{rec::on_this_thread(now, now), name_});  // the other may have been seen
    pthread_sigmask(SIG_SETMASK, &signals_, nullptr);
  }

 private:
  rec::Channel& channel_;
  sigset_t signals_{};
  char name_[17] = {};
  cpu_set_t own_cpus_{};
  cpu_set_t job_cpus_{};
  bool widened_ = false;
};

}  // namespace gapscope::cupti
