#include "probes/machine/facts.h"

#include <catch2/catch.hpp>
#include <cstdlib>

#include "tests/support/scratch.h"

namespace gapscope::machine {
namespace {

Fact integer(int64_t value) { return value; }

TEST_CASE("host facts come from proc and sys, and what is absent is left out") {
  const testing::Scratch root;
  root.write("proc/cpuinfo", "model\t\t: 143\nmodel name\t: Xeon 8480: C\nflags\t\t: fpu hypervisor sse");
  root.write("proc/meminfo", "MemTotal:       2048 kB\nHugePages_Total:       3");
  root.write("proc/sys/kernel/perf_event_paranoid", "-1");
  root.write("etc/os-release", "NAME=\"Debian\"\nPRETTY_NAME=\"Debian 12\"");
  root.write("sys/devices/system/cpu/online", "0-3,8,10-11");
  root.write("sys/devices/system/node/online", "0-1");
  root.write("sys/kernel/mm/transparent_hugepage/enabled", "always [madvise] never");
  const Facts facts = host_facts(root.path());
  CHECK(facts.at("cpu_model") == Fact("Xeon 8480: C"));
  CHECK(facts.at("virtual_machine") == Fact(true));
  CHECK(facts.at("memory_bytes") == integer(2048 * 1024));
  CHECK(facts.at("huge_pages_reserved") == integer(3));
  CHECK(facts.at("perf_paranoid") == integer(-1));
  CHECK(facts.at("os") == Fact("Debian 12"));
  CHECK(facts.at("cpu_count") == integer(7));
  CHECK(facts.at("numa_nodes") == integer(2));
  CHECK(facts.at("transparent_huge_pages") == Fact("madvise"));
  CHECK(facts.at("cgroup_cpu_limited") == Fact(false));
  CHECK_FALSE(facts.contains("cpu_governor"));
}

TEST_CASE("the tightest quota among a cgroup's ancestors counts") {
  const testing::Scratch root;
  SECTION("version 2") {
    root.write("proc/self/cgroup", "0::/pods/one/app");
    root.write("sys/fs/cgroup/pods/cpu.max", "800000 100000");
    root.write("sys/fs/cgroup/pods/one/cpu.max", "150000 100000");
    root.write("sys/fs/cgroup/pods/one/app/cpu.max", "max 100000");
  }
  SECTION("a name with colons") {
    root.write("proc/self/cgroup", "0::/pod.slice:cri-containerd:a");
    root.write("sys/fs/cgroup/pod.slice:cri-containerd:a/cpu.max", "150000 100000");
  }
  SECTION("version 1, in a container that sees only its own group") {
    root.write("proc/self/cgroup", "5:memory:/docker/a\n4:cpu,cpuacct:/docker/a");
    root.write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "75000");
    root.write("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "50000");
  }
  CHECK(host_facts(root.path()).at("cgroup_quota_cpus") == Fact(1.5));
}

TEST_CASE("a folder's disk is that of the deepest mount above it") {
  const testing::Scratch root;
  root.write("proc/self/mountinfo",
             "20 1 0:30 / / rw - overlay overlay rw\n"
             "21 20 259:1 / /my\\040data rw shared:1 - xfs /dev/nvme0n1p1 rw");
  root.write("sys/devices/nvme0n1/nvme0n1p1/partition", "1");
  root.write("sys/devices/nvme0n1/queue/rotational", "0");
  std::filesystem::create_directories(root.path("sys/dev/block"));
  std::filesystem::create_symlink("../../devices/nvme0n1/nvme0n1p1", root.path("sys/dev/block/259:1"));
  CHECK(disk_facts("/my data/run", root.path()) ==
        Facts{{"file_system", "xfs"}, {"disk_name", "nvme0n1"}, {"disk_rotational", false}});
  CHECK(disk_facts("/my database", root.path()) == Facts{{"file_system", "overlay"}});
}

TEST_CASE("GPU facts are those that the driver has, of the first visible GPU") {
  const testing::Scratch root;
  root.write("sys/bus/pci/devices/0000:cb:00.0/numa_node", "1");
  root.write("sys/bus/pci/devices/0000:01:00.0/numa_node", "-1");
  CHECK(gpu_facts("0", root.path(), STAND_IN_NVML) == Facts{{"cuda_version", "12.4"}, {"gpu_name", "Desktop GPU"}});

  setenv("CUDA_VISIBLE_DEVICES", GENERATE("1,0", "GPU-bbbb"), 1);
  CHECK(gpu_facts("", root.path(), STAND_IN_NVML) ==
        Facts{{"cuda_version", "12.4"}, {"gpu_name", "Server GPU"}, {"ecc_enabled", true}, {"gpu_numa_node", 1}});
  setenv("CUDA_VISIBLE_DEVICES", "", 1);
  CHECK_FALSE(gpu_facts("", root.path(), STAND_IN_NVML).contains("gpu_name"));
  unsetenv("CUDA_VISIBLE_DEVICES");
}

TEST_CASE("with no driver there are no GPU facts") { CHECK(gpu_facts("", "/", "libno-such-nvml.so").empty()); }

TEST_CASE("this machine's tick is one that Linux offers") {
  const auto tick = std::get<int64_t>(machine_facts().at("tick_ns"));
  CHECK(tick > 0);
  CHECK(tick <= 10'000'000);
}

}  // namespace
}  // namespace gapscope::machine
