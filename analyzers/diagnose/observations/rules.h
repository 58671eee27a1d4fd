// Each rule has a file of its own, with its Topic. A new one is declared here, and listed twice in observations.cpp:
// to be run, and to be explained.
#pragma once

#include "analyzers/diagnose/observations/observations.h"

namespace gapscope {

extern const Topic kSpinWait;
std::optional<Observation> find_spin_wait(const Trace& trace, const Names& names,
                                          const std::vector<DeviceGaps>& devices);

// These look at one device.
extern const Topic kKernelBound;
std::optional<Observation> find_kernel_bound(const Trace& trace, const DeviceGaps& device,
                                             const std::vector<KernelProfile>& profiles);

extern const Topic kAtomicContention;
bool is_contended(const KernelProfile& profile);
std::optional<Observation> find_atomic_contention(const Trace& trace, const DeviceGaps& device,
                                                  const std::vector<KernelProfile>& profiles);

extern const Topic kNoCopyOverlap;
std::optional<Observation> find_no_copy_overlap(const Trace& trace, const Names& names, const DeviceGaps& device);

extern const Topic kLaunchBlocking;
std::optional<Observation> find_launch_blocking(const Trace& trace, const Names& names, const DeviceGaps& device);

extern const Topic kSlowedByHost;
std::optional<Observation> find_slowed_by_host(const Trace& trace, const Names& names, const DeviceGaps& device);

// Advice on a busy GPU does not take the headline from a stall, which is what the user came to ask about.
inline bool has_stalls(const DeviceGaps& device) {
  return device.idle_ns >= device.span_ns / 20 || device.longest_ns >= kUnhealthyGap;
}

inline Observation observation_of(const Topic& topic) {
  return {.kind = std::string(topic.id), .title = std::string(topic.title), .fix = std::string(topic.fix)};
}

}  // namespace gapscope
