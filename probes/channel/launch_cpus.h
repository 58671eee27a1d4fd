#pragma once

#include <sched.h>

#include <atomic>
#include <cstdint>

namespace gapscope::rec {

// The CPUs from which the program last launched GPU work. Our threads keep off them: the scheduler may wake one on the
// CPU of its waker though others are idle, most of all in a virtual machine, and the GPU then waits for our work.
class LaunchCpus {
 public:
  // Once, before any other call. Ours keep half of the job's CPUs and at least two, so that they cannot starve.
  void fit_to(const cpu_set_t& job);

  // Takes the place of the oldest, if all are taken.
  void add(int cpu);

  // Returns whether there are any.
  bool remove_from(cpu_set_t& cpus) const;

 private:
  static constexpr int kMostPlaces = 32;

  uint32_t places_ = 0;
  std::atomic<uint32_t> added_ = 0;
  std::atomic<int> cpus_plus_one_[kMostPlaces] = {};  // 0 is a free place, since the channel begins as zeros
};

}  // namespace gapscope::rec
