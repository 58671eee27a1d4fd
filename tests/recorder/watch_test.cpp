#include <catch2/catch.hpp>

#include "collectors/model/interval.h"
#include "probes/outside/machine_watch.h"
#include "probes/outside/throttle_watch.h"
#include "probes/supervisor/owned_channel.h"
#include "tests/recorder/drain_only.h"
#include "tests/support/scratch.h"

namespace gapscope::supervisor {
namespace {

TEST_CASE("throttling is found in an ancestor's cgroup, of either version") {
  const bool version_2 = GENERATE(true, false);
  const testing::Scratch root;
  const std::string group = version_2 ? "sys/fs/cgroup/pod/" : "sys/fs/cgroup/cpu/pod/";
  root.write("proc/self/cgroup", version_2 ? "0::/pod/job\n" : "1:cpu:/pod/job\n");
  root.write(group + (version_2 ? "cpu.max" : "cpu.cfs_quota_us"), version_2 ? "50000 100000\n" : "50000\n");
  if (!version_2) root.write(group + "cpu.cfs_period_us", "100000\n");
  const auto throttled_for = [&](Ns time) {
    root.write(group + "cpu.stat", "nr_throttled 1\n" + (version_2 ? "throttled_usec " + std::to_string(time / kUs)
                                                                   : "throttled_time " + std::to_string(time)));
  };
  throttled_for(kSecond);
  const OwnedChannel channel;
  outside::ThrottleWatch watch(*channel, root.path());
  watch.poll(999 * kMs);
  watch.poll(1000 * kMs);
  throttled_for(kSecond + 40 * kMs);
  watch.poll(1001 * kMs);

  ChannelReader reader(*channel);
  std::vector<Interval> holds;
  drain_only<rec::Hold>(reader, [&](const rec::Hold& hold) { holds.push_back({hold.start, hold.end}); });
  CHECK(holds == std::vector<Interval>{{960 * kMs, 1001 * kMs}});
}

TEST_CASE("the machine's totals become rates") {
  const testing::Scratch root;
  root.write("proc/stat", "cpu  1 2 3 4 50 6 7 8\ncpu0 1 2 3 4 5 6 7 8\nintr 1000 5 5\nctxt 70\nprocesses 9\n");
  root.write("proc/vmstat", "pgpgin 0\npgpgout 1000\ncompact_stall 1\nnuma_hint_faults_local 1\nnuma_hint_faults 2\n");
  const OwnedChannel channel;
  outside::MachineWatch watch(*channel, root.path(), "no-such-nvml.so");
  watch.poll(kSecond);
  root.write("proc/stat", "cpu  1 2 3 4 75 6 7 8\ncpu0 1 2 3 4 5 6 7 8\nintr 1500 5 5\nctxt 80\nprocesses 10\n");
  root.write("proc/vmstat", "pgpgin 0\npgpgout 2000\ncompact_stall 4\nnuma_hint_faults_local 1\nnuma_hint_faults 6\n");
  watch.poll(kSecond + 500 * kMs);

  ChannelReader reader(*channel);
  std::map<std::string, uint64_t> rates;
  drain_only<rec::Reading>(reader,
                           [&](const auto& reading) { rates[std::string(reading.name)] = reading.thousandths; });
  CHECK(rates == std::map<std::string, uint64_t>{{"CPU time taken by the hypervisor", 0},
                                                 {"I/O wait", 500},
                                                 {"NUMA balancing faults", 8'000},
                                                 {"context switches", 20'000},
                                                 {"disk reads", 0},
                                                 {"disk writes", 2'048},
                                                 {"forks", 2'000},
                                                 {"interrupts", 1'000'000},
                                                 {"memory compaction stalls", 6'000}});
}

}  // namespace
}  // namespace gapscope::supervisor
