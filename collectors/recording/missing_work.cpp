#include "collectors/recording/missing_work.h"

#include <utility>

namespace gapscope::recording {
namespace {

constexpr Ns kLongestUndelivered = kSecond;  // the records of work reach the file within this time
constexpr Ns kLongestQueue = 10 * kSecond;   // work that has not run this long after its launch was lost

enum class CallRole : uint8_t { kOther, kLaunches, kBeginsCapture, kEndsCapture };

std::vector<CallRole> roles_of(const StringPool& strings) {
  std::vector<CallRole> roles(strings.size());
  for (size_t id = 0; id < roles.size(); ++id) {
    const std::string& name = strings[static_cast<StringId>(id)];
    const auto has = [&](const char* part) { return name.find(part) != std::string::npos; };
    if (has("LaunchKernel") || has("LaunchCooperativeKernel") || has("GraphLaunch")) roles[id] = CallRole::kLaunches;
    if (has("StreamBeginCapture")) roles[id] = CallRole::kBeginsCapture;
    if (has("StreamEndCapture")) roles[id] = CallRole::kEndsCapture;
  }
  return roles;
}

// While a graph is captured, launches make no work, on any thread.
std::map<int64_t, std::vector<Interval>> captures_of(const Trace& trace, const std::vector<CallRole>& roles) {
  std::map<int64_t, std::vector<Interval>> captures;
  for (const Thread& thread : trace.threads) {
    Ns begun = -kForever;
    for (const CudaCall& call : thread.cuda_calls) {
      const CallRole role = roles[static_cast<size_t>(call.name)];
      if (role == CallRole::kBeginsCapture) begun = call.start;
      if (role == CallRole::kEndsCapture) captures[thread.pid].push_back({begun, call.end});
    }
  }
  for (auto& [pid, intervals] : captures) intervals = merged(std::move(intervals));
  return captures;
}

// For each call of each thread, from the first start to the last end of its work.
std::vector<std::vector<Interval>> work_by_call(const Trace& trace) {
  std::vector<std::vector<Interval>> extents;
  for (const Thread& thread : trace.threads) extents.emplace_back(thread.cuda_calls.size(), kNoTime);
  for (const Device& device : trace.devices) {
    for (const GpuWork& work : device.work) {
      if (work.launcher == ThreadId::kNone) continue;
      Interval& extent = extents[static_cast<size_t>(work.launcher)][work.launch];
      extent = hull(extent, work);
    }
  }
  return extents;
}

struct ThreadLosses {
  std::vector<Interval> stretches;
  int64_t launches = 0;
};

// Missing work ran after the thread's previous work, and before its next.
ThreadLosses losses_of(const Thread& thread, const std::vector<Interval>& work, const Delivery& delivery,
                       const auto& should_have_work, Ns end) {
  ThreadLosses losses;
  Ns previous_end = -kForever;
  Ns missing_since = 0;
  int64_t missing = 0;
  for (size_t i = 0; i < work.size(); ++i) {
    const CudaCall& call = thread.cuda_calls[i];
    if (work[i] != kNoTime) {
      if (missing > 0) losses.stretches.push_back({missing_since, work[i].start});
      losses.launches += std::exchange(missing, 0);
      previous_end = std::max(previous_end, work[i].end);
    } else if (should_have_work(call) && missing++ == 0) {
      missing_since = std::max(call.start, previous_end);
    }
  }
  if (delivery.stuck) return losses;
  // At the end, work that was still queued and buffers that were never handed over are expected, and not counted.
  if (missing > 0 && end - missing_since > kLongestQueue) {
    losses.launches += missing;
  } else if (missing > 0) {
    losses.stretches.push_back({missing_since, end});
  } else if (!delivery.complete && previous_end > end - kLongestUndelivered) {
    losses.stretches.push_back({previous_end, end});
  }
  return losses;
}

}  // namespace

int64_t mark_missing_work(Trace& trace, const std::map<int64_t, Delivery>& deliveries, Ns end) {
  const std::vector<CallRole> roles = roles_of(trace.strings);
  auto captures = captures_of(trace, roles);
  const auto work = work_by_call(trace);
  std::vector<Interval> summed_up;
  for (const Device& device : trace.devices)
    summed_up.insert(summed_up.end(), device.summaries.begin(), device.summaries.end());
  summed_up = merged(std::move(summed_up));

  int64_t launches = 0;
  for (size_t id = 0; id < trace.threads.size(); ++id) {
    const Thread& thread = trace.threads[id];
    const auto delivery = deliveries.find(thread.pid);
    if (delivery == deliveries.end()) continue;
    const auto should_have_work = [&, &captured = captures[thread.pid]](const CudaCall& call) {
      // A flight recorder keeps the launches at a window's end, and not their work.
      if (!overlapping(summed_up, {call.start, call.end + kLongestUndelivered / 4}).empty()) return false;
      return delivery->second.untimed.contains(call.correlation) ||
             (roles[static_cast<size_t>(call.name)] == CallRole::kLaunches &&
              !delivery->second.failed.contains(call.correlation) && event_at(captured, call.start) == nullptr);
    };
    const ThreadLosses losses = losses_of(thread, work[id], delivery->second, should_have_work, end);
    launches += losses.launches;
    Process& process = *std::ranges::lower_bound(trace.processes, thread.pid, {}, &Process::pid);
    for (const Interval& stretch : losses.stretches) {
      if (!stretch.empty()) process.pauses.push_back({stretch, PauseKind::kLostRecords});
    }
  }
  return launches;
}

}  // namespace gapscope::recording
