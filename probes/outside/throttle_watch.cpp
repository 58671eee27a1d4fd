#include "probes/outside/throttle_watch.h"

#include <fmt/core.h>

#include "probes/machine/cgroups.h"
#include "probes/machine/kernel_files.h"

namespace gapscope::outside {

ThrottleWatch::ThrottleWatch(rec::Channel& channel, const std::filesystem::path& root) : channel_(channel) {
  for (const machine::CpuQuota& quota : machine::cpu_quotas(root)) {
    groups_.push_back({Descriptor::for_reading(quota.group / "cpu.stat"),
                       fmt::format("a quota of {:.3g} CPUs", quota.cpus), quota.period_us * rec::kMicrosecond});
  }
}

void ThrottleWatch::poll(int64_t now) {
  constexpr int64_t kPunctual = 2 * rec::kMillisecond;  // from one reading to the next, unless we were held too
  const int64_t read_before = std::exchange(read_at_, now);
  for (Group& group : groups_) {
    char buffer[1024];
    const std::string_view stat = group.stat.reread(buffer);
    // Version 2 has the first, and version 1 the second.
    const uint64_t throttled =
        machine::number_after(stat, "throttled_usec") * 1000 + machine::number_after(stat, "throttled_time");
    const uint64_t before = std::exchange(group.throttled, throttled);
    if (read_before == 0 || throttled <= before) continue;
    // The time is summed over CPUs. And we are in the same cgroup: a late reading was held back to the same end.
    const int64_t length = std::min(static_cast<int64_t>(throttled - before), group.period);
    const int64_t start = std::min(read_before, now - std::min(now - read_before, kPunctual) - length);
    pen_.write(channel_, rec::Hold{{0, 0, start, now}, rec::Hold::Why::kThrottled, group.detail});
  }
}

}  // namespace gapscope::outside
