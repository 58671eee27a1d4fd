#include "analyzers/observations/kernel_times.h"

#include <fmt/core.h>

#include <set>

#include "analyzers/names/code.h"
#include "analyzers/words/terminal.h"
#include "collectors/support/error.h"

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

const KernelProfile* profile_of(const std::vector<KernelProfile>& profiles, std::string_view kernel) {
  const std::string bare = bare_kernel_name(kernel);
  const auto found = std::find_if(profiles.begin(), profiles.end(), [&](const KernelProfile& profile) {
    return bare_kernel_name(profile.kernel) == bare;
  });
  return found == profiles.end() ? nullptr : &*found;
}

void require_profiled_kernel(const Trace& trace, const std::vector<KernelProfile>& profiles) {
  if (profiles.empty()) return;
  std::set<std::string> profiled;
  for (const KernelProfile& profile : profiles) profiled.insert(bare_kernel_name(profile.kernel));
  std::vector<bool> seen(trace.strings.size());
  for (const Device& device : trace.devices) {
    for (const GpuWork& work : device.work) {
      if (work.kind != WorkKind::kKernel || seen[static_cast<size_t>(work.name)]) continue;
      if (profiled.contains(bare_kernel_name(trace[work.name]))) return;
      seen[static_cast<size_t>(work.name)] = true;
    }
  }
  throw UserError(
      fmt::format("the --ncu file profiles {}, which this trace does not run", shortened(*profiled.begin(), 80)));
}

}  // namespace gapscope
