#include "analyzers/diagnose/pipeline/warnings.h"

#include <fmt/core.h>

#include "analyzers/causes/cause.h"
#include "analyzers/report/words/quantities.h"

namespace gapscope {
namespace {

// Launches with no kernels at all mean that nothing was collected, not that the GPU was idle.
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

std::optional<std::string> cut_gaps_warning(const std::vector<DeviceGaps>& devices) {
  int64_t cut = 0;
  for (const DeviceGaps& device : devices) {
    if (device.longest_ns < kMs || !device.device->summaries.empty()) continue;
    for (const Gap& gap : device.gaps) {
      if (gap.length() < kMs) continue;
      const Ns whole = device.device->work[gap.next].start - device.device->work[gap.previous].end;
      cut += whole - gap.length() >= whole / 10 ? 1 : 0;
    }
  }
  if (cut == 0) return std::nullopt;
  return fmt::format(
      "The part asked for cuts through {}. Only the time inside it counts, so the stalls are longer than shown.",
      count_text(cut, "gap"));
}

// With the kernels missing, every gap may have been full of them.
void doubt_all_findings(const std::string& why, Report& report) {
  report.warnings.push_back(why);
  for (Finding& finding : report.findings) {
    finding.confidence = name_of(Confidence::kLow);
    finding.expected_gain.reset();
  }
}

}  // namespace

void add_warnings(const Trace& trace, const Names& names, const std::vector<DeviceGaps>& devices, Report& report) {
  if (const auto warning = missing_kernels_warning(trace, names)) doubt_all_findings(*warning, report);
  if (const auto warning = cut_gaps_warning(devices)) report.warnings.push_back(*warning);
}

}  // namespace gapscope
