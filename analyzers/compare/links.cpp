#include "analyzers/compare/links.h"

namespace gapscope {

const std::vector<Link>& known_links() {
  constexpr auto kHigher = Link::Slower::kWhenHigher;
  constexpr auto kLower = Link::Slower::kWhenLower;
  static const std::vector<Link> kLinks = {
      {{{"ecc_enabled", kHigher}},
       {"tiny_copy:", "idle:tiny_copies", "probe:tiny_copy_"},
       "With ECC, a write smaller than a protected word must read the word, merge, and write it back.",
       "Give one machine the other's ECC mode (nvidia-smi -e 0 or 1, as root, then reboot), and run "
       "'gapscope-scenario tiny-copies' before and after. Batching the copies helps in either mode."},
      {{{"ecc_enabled", kHigher}},
       {"kernel:", "graph:"},
       "Where ECC's check bits share the data's memory, as on GDDR cards, scattered access such as a gather pays most.",
       "Run 'gapscope-scenario gather' on both: random indices should differ, and sorted ones much less. Then give one "
       "machine the other's ECC mode (nvidia-smi -e 0 or 1, as root, then reboot)."},
      {{{"tick_ns", kHigher}},
       {"idle:timer_tick", "idle:sleep", "idle:preempted"},
       "Some waits, and the time until a preempted thread runs again, are rounded up to the scheduler's tick.",
       "Run 'gapscope-scenario timer-tick' on both, with and without --fixed: only the run without it should differ."},
      {{{"timer_slack_ns", kHigher}},
       {"idle:sleep", "probe:sleep_"},
       "The kernel may end each sleep late by the timer slack.",
       "Set the same slack on both (echo 50000 > /proc/$$/timerslack_ns in the starting shell) and run again."},
      {{{"pcie_generation", kLower}, {"pcie_max_generation", kLower}, {"pcie_lanes", kLower}},
       {"copy:copy to ", "idle:pageable_copy", "migration:", "probe:copy_"},
       "The link's bandwidth doubles with each PCIe generation, and with the number of lanes.",
       "Run 'gapscope probe' on both: pinned copies should differ as the links do. Then move the card to a slot like "
       "the other's."},
      {{{"gpu_numa_node"}, {"numa_nodes", kHigher}},
       {"copy:copy to ", "idle:pageable_copy", "probe:copy_", "probe:memory_"},
       "Data on a different NUMA node from the GPU must cross the link between the sockets.",
       "Run under 'numactl --cpunodebind=N --membind=N', with the GPU's node for N (nvidia-smi topo -m shows it)."},
      {{{"copy_engines", kLower}},
       {"overlap:", "probe:copy_both_ways"},
       "Each copy in flight needs a copy engine, so with one engine uploads and downloads take turns.",
       "Run 'gapscope-scenario copy-overlap --fixed' on both, then with '--direction upload': only the first should "
       "differ."},
      {{{"disk_model"}, {"file_system"}, {"disk_rotational", kHigher}, {"disk_write_cache"}, {"disk_scheduler"}},
       {"idle:file_io", "probe:fsync_"},
       "A flush takes as long as the file system and the disk need to accept the data.",
       "Put the files in /dev/shm on both: the difference should vanish. 'gapscope probe --folder DIR' times the disk "
       "in isolation."},
      {{{"cgroup_cpu_limited", kHigher},
        {"cgroup_quota_cpus", kLower},
        {"cpu_allowed_count", kLower},
        {"cpu_count", kLower}},
       {"idle:cpu_throttled", "idle:preempted"},
       "With fewer CPUs, or a quota, the launching thread waits for its turn.",
       "Give the faster machine the same limit (taskset, or the container's CPU quota) and run again."},
      {{{"cpu_governor"}, {"cpu_idle_driver"}, {"virtual_machine", kHigher}, {"cpu_model"}, {"kernel"}},
       {"idle:sync_roundtrip", "probe:wakeup_blocking", "probe:thread_wakeup", "probe:sleep_"},
       "A blocked thread wakes later from a deep idle state, at a low clock, or under a hypervisor.",
       "Let the wait spin on both (cudaDeviceScheduleSpin), or run 'gapscope-scenario sync-wait' with and without "
       "--fixed: only the blocking wait should differ."},
      {{{"cpu_model"}, {"cpu_max_clock_mhz", kLower}, {"cpu_governor"}, {"smt_enabled", kHigher}, {"clock_source"}},
       {"idle:host_compute", "idle:launch_bound", "idle:tiny_copies", "idle:gc_pause", "idle:gil_wait",
        "idle:pageable_copy", "probe:launch_", "probe:tiny_copy_", "probe:copy_pageable", "probe:memory_"},
       "Launches, small calls, staging and the program's own code all run at the speed of one core.",
       "Run 'gapscope probe' on both, with the performance governor: launches and memcpy should differ by a similar "
       "percentage."},
      {{{"transparent_huge_pages"}, {"huge_page_bytes"}},
       {"idle:page_faults", "idle:pageable_copy", "probe:copy_pageable"},
       "The size of pages decides how many faults and translations a buffer needs.",
       "Set the same mode in /sys/kernel/mm/transparent_hugepage/enabled on both, and run again."},
      {{{"gpu_name"},
        {"gpu_sm_count", kLower},
        {"gpu_max_clock_mhz", kLower},
        {"gpu_memory_clock_mhz", kLower},
        {"gpu_power_limit_watts", kLower},
        {"mig_enabled", kHigher}},
       {"kernel:", "graph:", "memset:", "copy:copy on "},
       "Work on the GPU runs at the speed of its cores and its memory.",
       "Profile the kernel on both with 'ncu --section SpeedOfLight': it says whether compute or memory is the limit."},
      {{{"driver_version"}, {"cuda_version"}},
       {"idle:launch_", "idle:tiny_copies", "idle:cuda_alloc", "idle:module_load", "idle:jit_compile",
        "idle:driver_call", "probe:launch_", "probe:tiny_copy_"},
       "The driver does the work behind each CUDA call, and its cost changes between releases.",
       "Install one driver release on both, and run again."},
  };
  return kLinks;
}

}  // namespace gapscope
