#include "analyzers/diagnose/observations/profiled_kernels.h"

#include <fmt/core.h>

#include <set>

#include "analyzers/diagnose/observations/kernel_times.h"
#include "analyzers/report/words/terminal.h"
#include "collectors/support/error.h"

namespace gapscope {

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
