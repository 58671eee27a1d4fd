#include "analyzers/diagnose/pipeline/warnings.h"

#include <fmt/core.h>

#include "analyzers/report/words/quantities.h"

namespace gapscope {

std::optional<std::string> missing_kernels_warning(const Trace& trace, const Names& names) {
  for (const Device& device : trace.devices) {
    if (std::ranges::any_of(device.work, &GpuWork::computes)) return std::nullopt;
  }
  int64_t launches = 0;
  for (const Thread& thread : trace.threads) {
    for (const CudaCall& call : thread.cuda_calls) launches += names[call] == Api::kLaunch ? 1 : 0;
  }
  if (launches == 0) return std::nullopt;
  return fmt::format(
      "The trace has {} but no kernels. Either they failed, or the profiler could not collect GPU "
      "activity, as under WSL or with a profiler older than the driver.",
      count_text(launches, "kernel launch"));
}

std::optional<std::string> cut_gaps_warning(const Trace& trace, const std::vector<DeviceGaps>& devices) {
  int64_t cut = 0;
  for (const DeviceGaps& device : devices) {
    if (device.longest_ns < kMs || !device.device->summaries.empty()) continue;
    for (const Gap& gap : device.gaps) {
      if (gap.length() < kMs) continue;
      const Ns whole = whole_hole(trace, *device.device, gap).length();
      cut += whole - gap.length() >= whole / 10 ? 1 : 0;
    }
  }
  if (cut == 0) return std::nullopt;
  return fmt::format(
      "The selected time range cuts through {}. Only the time inside it counts, so the stalls are longer than shown.",
      count_text(cut, "gap"));
}

}  // namespace gapscope
