#include "analyzers/diagnose/observations/kernel_times.h"

#include "analyzers/diagnose/names/code.h"
#include "analyzers/diagnose/observations/coverage.h"

namespace gapscope {

std::vector<KernelTime> kernel_times(const Trace& trace, const DeviceGaps& device) {
  std::vector<KernelTime> kernels(trace.strings.size());
  std::vector<Coverage> coverage(kernels.size());
  for (const GpuWork& work : device.device->work) {
    if (work.kind != WorkKind::kKernel || overlapping(device.span, work).empty()) continue;
    const auto index = static_cast<size_t>(work.name);
    coverage[index].add(work, device.span);
    KernelTime& kernel = kernels[index];
    kernel = {work.name, coverage[index].total(), kernel.launches + 1, kernel.threads + static_cast<double>(work.size)};
  }
  std::erase_if(kernels, [](const KernelTime& kernel) { return kernel.time == 0; });
  std::stable_sort(kernels.begin(), kernels.end(), [](const auto& a, const auto& b) { return a.time > b.time; });
  return kernels;
}

std::string bare_kernel_name(std::string_view name) {
  const std::string function = function_name(name);
  return function.substr(function.rfind(':') + 1);
}

}  // namespace gapscope
