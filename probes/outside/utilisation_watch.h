#pragma once

#include <map>

#include "probes/channel/pen.h"
#include "probes/machine/nvml.h"
#include "probes/outside/exported_symbols.h"
#include "probes/outside/new_processes.h"

namespace gapscope::outside {

// NVML's index of the GPU that the process uses most.
unsigned gpu_of(const machine::Nvml& nvml, uint32_t pid);

// All that can be seen of a job's GPUs with no probe in it: which process uses which, as which rank, and how much.
class UtilisationWatch {
 public:
  UtilisationWatch(rec::Channel& channel, const std::string& nvml_library) : channel_(channel), nvml_(nvml_library) {}

  void add(uint32_t pid) { added_.add(pid); }  // from any thread
  void poll(int64_t now);
  void finish() { pen_.put_down(channel_); }

 private:
  void meet(uint32_t pid);

  rec::Channel& channel_;
  rec::Pen pen_;
  machine::Nvml nvml_;
  ExportedSymbols symbols_;
  NewProcesses added_;
  std::map<uint32_t, machine::NvmlDevice> gpus_;  // by pid
};

}  // namespace gapscope::outside
