#pragma once

#include <filesystem>
#include <map>
#include <mutex>
#include <vector>

#include "probes/channel/pen.h"
#include "probes/machine/facts.h"
#include "probes/machine/nvml.h"
#include "probes/outside/descriptor.h"

namespace gapscope::outside {

// The machine's facts, and a light sampling of its activity.
class MachineWatch {
 public:
  MachineWatch(rec::Channel& channel, const std::filesystem::path& root, const std::string& nvml_library);

  void write_facts(const machine::Facts& facts);

  // A GPU that the program uses, by the 16 bytes of its UUID. From any thread.
  void add_gpu(std::string_view uuid);

  void poll(int64_t now);
  void finish() { pen_.put_down(channel_); }

 private:
  void write_reading(const rec::Event& stretch, std::string_view name, std::string_view unit, double value);
  void read_host(const rec::Event& stretch);
  void meet_gpus();
  void read_gpus(const rec::Event& stretch);

  rec::Channel& channel_;
  rec::Pen pen_;
  machine::Nvml nvml_;
  Descriptor stat_;
  Descriptor vmstat_;
  std::vector<char> buffer_;
  std::map<std::string_view, uint64_t> totals_;
  int64_t read_at_ = 0;

  std::mutex mutex_;
  std::vector<std::string> uuids_;
  std::vector<machine::NvmlDevice> gpus_;
};

}  // namespace gapscope::outside
