#include "collectors/model/gpu_clock.h"

#include <fmt/core.h>

#include <span>

#include "collectors/support/shares.h"
#include "collectors/support/text.h"

namespace gapscope {
namespace {

constexpr Ns kShortestLatency = 5 * kUs;  // from the start of a launch to that of its work
constexpr Ns kOrdinaryDrift = kMs;
constexpr size_t kWorkCompared = 1024;
constexpr size_t kCallsLookedAhead = 4096;

const CudaCall* sync_after(const Trace& trace, const GpuWork& work) {
  const auto later = std::span(trace[work.launcher].cuda_calls).subspan(work.launch);
  for (const CudaCall& call : later.first(std::min(later.size(), kCallsLookedAhead))) {
    if (holds(trace[call.name], "StreamSynchronize") || holds(trace[call.name], "DeviceSynchronize")) return &call;
  }
  return nullptr;
}

// Work cannot start before its launch, nor after the host has waited for it. A full queue only makes it start late.
bool breaks_causality(const Trace& trace, const Device& device) {
  std::vector<const GpuWork*> sample;
  for (size_t i = 0; i < device.work.size(); i += device.work.size() / kWorkCompared + 1) {
    if (device.work[i].launcher != ThreadId::kNone) sample.push_back(&device.work[i]);
  }
  const auto latency = [&](const GpuWork* work) { return work->start - trace.launch_of(*work)->start; };
  const auto early = std::ranges::count_if(sample, [&](auto* work) { return latency(work) < -kOrdinaryDrift; });
  if (is_most_of(early, std::ssize(sample))) return true;
  if (sample.empty() || std::ranges::any_of(sample, [&](auto* work) { return latency(work) < kOrdinaryDrift; }))
    return false;
  int64_t awaited = 0;
  int64_t too_late = 0;
  for (const GpuWork* work : sample) {
    const CudaCall* sync = sync_after(trace, *work);
    awaited += sync != nullptr ? 1 : 0;
    too_late += sync != nullptr && sync->end + kOrdinaryDrift < work->end ? 1 : 0;
  }
  // No queue is a minute deep.
  return awaited > 0 ? is_most_of(too_late, awaited) : latency(sample.front()) > 60 * kSecond;
}

}  // namespace

void align_gpu_clocks(Trace& trace) {
  for (Device& device : trace.devices) {
    if (!breaks_causality(trace, device)) continue;
    Ns offset = kForever;
    for (const GpuWork& work : device.work) {
      if (const CudaCall* launch = trace.launch_of(work))
        offset = std::min(offset, work.start - launch->start - kShortestLatency);
    }
    if (std::abs(offset) < kOrdinaryDrift) continue;
    const auto move = [&](Interval& event) { event = {event.start - offset, event.end - offset}; };
    for (Membership& membership : trace.memberships) {
      const auto work = std::ranges::lower_bound(device.work, membership.start, {}, &GpuWork::start);
      if (work != device.work.end() && work->stream == membership.stream) move(membership);
    }
    std::ranges::for_each(device.work, move);
    std::ranges::for_each(device.holds, move);
    trace.warnings.push_back(
        fmt::format("The clock of device {} is {:.3f} s {} the host's, so its work was shifted in time to line up with "
                    "its launches. The idle time is exact, but the causes of short gaps may be wrong.",
                    device.id, std::abs(static_cast<double>(offset)) / kSecond, offset > 0 ? "ahead of" : "behind"));
  }
}

}  // namespace gapscope
