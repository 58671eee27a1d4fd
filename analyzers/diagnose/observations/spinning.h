#pragma once

#include <unordered_map>

#include "analyzers/diagnose/names/names.h"

namespace gapscope {

// How one thread waits for the GPU.
struct Spinning {
  Ns cpu = 0;
  int64_t waits = 0;
  std::map<std::string, Ns> by_call;
  Ns last_spin = -kForever;
  // Its waits that slept instead.
  int64_t sleeps = 0;
  Ns first_sleep = kForever;
  bool yields = false;  // it calls sched_yield as it spins
};

// For each call that copies much pageable memory, when the work ahead of it had finished. From then on the thread is
// not waiting: it moves the data itself.
using StagingStarts = std::unordered_map<const CudaCall*, Ns>;
StagingStarts staging_starts(const Trace& trace);

Spinning spinning_of(const Trace& trace, const Names& names, const Thread& thread, const std::vector<Interval>& span,
                     const StagingStarts& staging);

}  // namespace gapscope
