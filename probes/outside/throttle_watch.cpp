#include "probes/outside/throttle_watch.h"

#include <fmt/core.h>

#include "probes/machine/cgroups.h"
#include "probes/machine/kernel_files.h"

namespace gapscope::outside {

void ThrottleWatch::find_groups() {
  for (auto& [path, group] : groups_) group.members.clear();
  const auto join = [&](uint32_t pid) {
    for (const machine::CpuQuota& quota : machine::cpu_quotas(root_, pid == 0 ? "self" : std::to_string(pid))) {
      Group& group = groups_[quota.group];
      if (!group.stat) group.stat = Descriptor::for_reading(quota.group / "cpu.stat");
      group.detail = fmt::format("a quota of {:.3g} CPUs", quota.cpus);
      group.period = quota.period_us * rec::kMicrosecond;
      if (group.members.empty() || group.members.front() != 0) group.members.push_back(pid);
    }
  };
  join(0);
  for (const uint32_t pid : added_.take()) pids_.insert(pid);
  // Nearly all are where we are, which one file tells.
  const auto ours = machine::lines_of(root_ / "proc/self/cgroup");
  std::erase_if(pids_, [&](uint32_t pid) {
    const auto theirs = machine::lines_of(root_ / "proc" / std::to_string(pid) / "cgroup");
    if (theirs != ours) join(pid);
    return theirs.empty();
  });
  std::erase_if(groups_, [](const auto& entry) { return entry.second.members.empty(); });
}

void ThrottleWatch::poll(int64_t now) {
  constexpr int64_t kPunctual = 2 * rec::kMillisecond;  // from one reading to the next, unless we were held too
  constexpr int64_t kSearchPeriod = 100 * rec::kMillisecond;
  if (now >= next_search_) {
    next_search_ = now + kSearchPeriod;
    find_groups();
  }
  const int64_t read_before = std::exchange(read_at_, now);
  for (auto& [path, group] : groups_) {
    char buffer[1024];
    const std::string_view stat = group.stat.reread(buffer);
    // Version 2 has the first, and version 1 the second.
    const uint64_t throttled =
        machine::number_after(stat, "throttled_usec") * 1000 + machine::number_after(stat, "throttled_time");
    const uint64_t before = std::exchange(group.throttled, throttled).value_or(throttled);
    if (throttled <= before) continue;
    // The time is summed over CPUs. And if we are in the same cgroup, a late reading was held back to the same end.
    const int64_t length = std::min(static_cast<int64_t>(throttled - before), group.period);
    const int64_t start = std::min(read_before, now - std::min(now - read_before, kPunctual) - length);
    for (const uint32_t pid : group.members)
      pen_.write(channel_, rec::Hold{{pid, 0, start, now}, rec::Hold::Why::kThrottled, group.detail});
  }
}

}  // namespace gapscope::outside
