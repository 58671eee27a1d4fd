#pragma once

#include <map>
#include <optional>
#include <vector>

#include "probes/channel/channel.h"
#include "probes/format/records.h"
#include "probes/machine/facts.h"
#include "probes/machine/nvml.h"

namespace gapscope::supervisor {

struct Progress {
  uint64_t launches = 0;      // so far
  bool awaits_gpu = false;    // each process that has launched lately is in a call of the driver's
  bool is_uncounted = false;  // a process reaches the driver past our hooks
};

// Reads what the job's threads count, and what NVML says of their GPUs.
class ProgressMeter {
 public:
  explicit ProgressMeter(rec::Channel& channel) : channel_(channel), nvml_(machine::kNvmlLibrary) {}

  Progress read(int64_t now);

  // Of each process that has launched lately and is not in a call now, the thread that launched last.
  std::vector<rec::Stalled> stalled() const;

  // The share of the last moment in which a kernel ran, over all the job's GPUs.
  std::optional<double> utilisation();

  void forget_ended();

 private:
  struct Thread {
    uint64_t launches = 0;
    int64_t launched_at = 0;
  };

  rec::Channel& channel_;
  machine::Nvml nvml_;
  std::vector<Thread> threads_;  // one for each slot in use
  int64_t launched_at_ = 0;
  std::map<uint32_t, machine::NvmlDevice> gpus_;  // by pid
};

}  // namespace gapscope::supervisor
