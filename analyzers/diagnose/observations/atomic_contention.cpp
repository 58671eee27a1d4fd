#include <fmt/core.h>

#include "analyzers/diagnose/observations/kernel_times.h"
#include "analyzers/diagnose/observations/profiled_kernels.h"
#include "analyzers/diagnose/observations/rules.h"
#include "analyzers/report/words/quantities.h"
#include "analyzers/report/words/terminal.h"

namespace gapscope {

const Topic kAtomicContention = {
    "atomic_contention",
    "Threads queue to update the same address",
    "Atomic operations on one address run one at a time, while the rest of the GPU waits.",
    "The counters given with --ncu show one of the L2 cache's atomic units at half its peak or more, and four times as "
    "busy as the average unit.",
    "Atomics spread over many addresses are limited by throughput, not contention. These counters do not show atomics "
    "in shared memory.",
    "Sum within each block first (warp shuffles, shared memory, or cub::BlockReduce) and add once for each block, or "
    "spread the updates over many counters. A plain increment is faster, but loses updates."};

namespace {

// Of the span, for the kernel's time.
constexpr double kLeastContendedShare = 0.02;
constexpr double kHeadlineContendedShare = 0.1;

}  // namespace

bool is_contended(const KernelProfile& profile) {
  return profile.busiest_atomic_unit >= std::max({50.0, 4 * profile.mean_atomic_unit, profile.compute, profile.memory});
}

std::optional<Observation> find_atomic_contention(const Trace& trace, const DeviceGaps& device,
                                                  const std::vector<KernelProfile>& profiles) {
  std::vector<KernelProfile> contended;
  std::copy_if(profiles.begin(), profiles.end(), std::back_inserter(contended), is_contended);
  if (contended.empty()) return std::nullopt;
  for (const KernelTime& kernel : kernel_times(trace, device)) {
    const double share = share_of(kernel.time, device.span_ns);
    if (share < kLeastContendedShare) break;
    const KernelProfile* profile = profile_of(contended, trace[kernel.name]);
    if (profile == nullptr) continue;

    const std::string name = bare_kernel_name(trace[kernel.name]);
    Observation observation = observation_of(kAtomicContention);
    observation.summary = fmt::format("The kernel {} waits on contended atomics, and runs for {} ({} of the time).",
                                      shortened(name, 60), duration_text(kernel.time), percent_text(share));
    observation.headline = share >= kHeadlineContendedShare;
    observation.cost_ns = kernel.time;
    observation.evidence = {
        fmt::format("One atomic unit of the L2 cache is at {:.0f}% of its peak while the average unit is at {:.1f}%, "
                    "so the updates go to only a few addresses.",
                    profile->busiest_atomic_unit, profile->mean_atomic_unit),
        fmt::format("Compute is at {:.1f}% and memory at {:.1f}%.", profile->compute, profile->memory)};
    observation.figures = {{"kernel", name},
                           {"span_share", share},
                           {"busiest_atomic_unit_percent", profile->busiest_atomic_unit},
                           {"mean_atomic_unit_percent", profile->mean_atomic_unit}};
    return observation;
  }
  return std::nullopt;
}

}  // namespace gapscope
