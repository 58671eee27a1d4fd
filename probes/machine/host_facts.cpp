#include <linux/perf_event.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>

#include "probes/machine/cgroups.h"
#include "probes/machine/facts.h"
#include "probes/machine/kernel_files.h"
#include "probes/machine/placement.h"

namespace gapscope::machine {
namespace {

namespace fs = std::filesystem;

void add_cpu(Facts& facts, const fs::path& root) {
  add_text(facts, "cpu_model", value_of(root / "proc/cpuinfo", "model name"));
  const fs::path cpus = root / "sys/devices/system/cpu";
  const auto online = static_cast<int64_t>(expand_list(first_line(cpus / "online")).size());
  facts["cpu_count"] = online > 0 ? online : int64_t{sysconf(_SC_NPROCESSORS_ONLN)};
  facts["cpu_allowed_count"] = static_cast<int64_t>(allowed_cpus().size());
  add_text(facts, "cpu_governor", first_line(cpus / "cpu0/cpufreq/scaling_governor"));
  if (const auto khz = leading_integer(first_line(cpus / "cpu0/cpufreq/cpuinfo_max_freq"))) {
    facts["cpu_max_clock_mhz"] = *khz / 1000;
  }
  add_text(facts, "cpu_idle_driver", first_line(cpus / "cpuidle/current_driver"));
  if (const auto smt = leading_integer(first_line(cpus / "smt/active"))) facts["smt_enabled"] = *smt != 0;
  if (const auto flags = split(value_of(root / "proc/cpuinfo", "flags"), ' '); !flags.empty()) {
    facts["virtual_machine"] = std::find(flags.begin(), flags.end(), "hypervisor") != flags.end();
  }
}

void add_kernel(Facts& facts, const fs::path& root) {
  add_text(facts, "os", value_of(root / "etc/os-release", "PRETTY_NAME"));
  if (utsname name{}; uname(&name) == 0) {
    add_text(facts, "kernel", name.release);
    add_text(facts, "cpu_architecture", name.machine);
  }
  // The coarse clock moves once a tick. _SC_CLK_TCK is a constant of the ABI, not the tick.
  if (timespec tick{}; clock_getres(CLOCK_MONOTONIC_COARSE, &tick) == 0) facts["tick_ns"] = int64_t{tick.tv_nsec};
  if (const int slack = prctl(PR_GET_TIMERSLACK); slack >= 0) facts["timer_slack_ns"] = int64_t{slack};
  add_text(facts, "clock_source", first_line(root / "sys/devices/system/clocksource/clocksource0/current_clocksource"));
  add_integer(facts, "perf_paranoid", first_line(root / "proc/sys/kernel/perf_event_paranoid"));
}

// The paranoid level alone does not tell: containers also filter the call.
bool may_watch_scheduler() {
  perf_event_attr event{};
  event.size = sizeof event;
  event.type = PERF_TYPE_SOFTWARE;
  event.config = PERF_COUNT_SW_DUMMY;
  event.disabled = 1;
  event.exclude_kernel = 1;
  event.context_switch = 1;
  const auto descriptor = static_cast<int>(syscall(SYS_perf_event_open, &event, 0, -1, -1, PERF_FLAG_FD_CLOEXEC));
  if (descriptor >= 0) close(descriptor);
  return descriptor >= 0;
}

void add_memory(Facts& facts, const fs::path& root) {
  const fs::path meminfo = root / "proc/meminfo";
  add_integer(facts, "memory_bytes", value_of(meminfo, "MemTotal"), 1024);
  add_integer(facts, "huge_pages_reserved", value_of(meminfo, "HugePages_Total"));
  add_integer(facts, "huge_page_bytes", value_of(meminfo, "Hugepagesize"), 1024);
  add_text(facts, "transparent_huge_pages",
           selected_choice(first_line(root / "sys/kernel/mm/transparent_hugepage/enabled")));
  const auto nodes = expand_list(first_line(root / "sys/devices/system/node/online"));
  facts["numa_nodes"] = std::max<int64_t>(1, static_cast<int64_t>(nodes.size()));
}

// Any ancestor's quota throttles too, so the tightest one counts.
void add_cgroup_quota(Facts& facts, const fs::path& root) {
  std::optional<double> tightest;
  for (const CpuQuota& quota : cpu_quotas(root)) {
    if (!tightest || quota.cpus < *tightest) tightest = quota.cpus;
  }
  facts["cgroup_cpu_limited"] = tightest.has_value();
  if (tightest) facts["cgroup_quota_cpus"] = *tightest;
}

}  // namespace

Facts host_facts(const fs::path& root) {
  Facts facts;
  add_cpu(facts, root);
  add_kernel(facts, root);
  add_memory(facts, root);
  add_cgroup_quota(facts, root);
  facts["perf_allowed"] = may_watch_scheduler();
  return facts;
}

Facts machine_facts() {
  Facts facts = host_facts();
  facts.merge(disk_facts("."));
  facts.merge(gpu_facts());
  return facts;
}

}  // namespace gapscope::machine
