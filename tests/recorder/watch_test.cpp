#include <sys/wait.h>

#include <catch2/catch.hpp>
#include <thread>

#include "collectors/model/interval.h"
#include "probes/supervisor/channel_reader.h"
#include "probes/supervisor/machine_watch.h"
#include "probes/supervisor/throttle_watch.h"
#include "tests/support/scratch.h"

namespace gapscope::supervisor {
namespace {

template <typename Wanted>
void drain_only(ChannelReader& reader, auto&& visit) {
  reader.drain([&]<typename Record>(const Record& record) {
    if constexpr (std::is_same_v<Record, Wanted>) visit(record);
  });
}

void write_below(const testing::Scratch& root, const std::string& name, const std::string& content) {
  std::filesystem::create_directories(std::filesystem::path(root.path(name)).parent_path());
  root.write(name, content);
}

TEST_CASE("each pen's records arrive once and in order, while others write") {
  constexpr uint32_t kPens = 4;
  constexpr int64_t kEach = 100'000;
  const OwnedChannel channel;
  ChannelReader reader(*channel);
  std::vector<std::jthread> writers;
  for (uint32_t tid = 0; tid < kPens; ++tid) {
    writers.emplace_back([&, tid] {
      rec::Pen pen;
      for (int64_t i = 0; i < kEach; ++i) pen.write(*channel, rec::Annotation{{1, tid, i, i}, "a range"});
    });
  }
  std::vector<int64_t> next(kPens);
  int64_t out_of_order = 0;
  for (int64_t seen = 0; seen < kPens * kEach; std::this_thread::yield()) {
    drain_only<rec::Annotation>(
        reader, [&](const auto& range) { out_of_order += range.start != next.at(range.tid)++, ++seen; });
  }
  CHECK(out_of_order == 0);
}

TEST_CASE("a full channel counts what it turns away, and recovers from a writer's death") {
  const OwnedChannel channel;
  ChannelReader reader(*channel);
  const pid_t child = fork();
  if (child == 0) {
    for (int64_t i = 0; i < int64_t{rec::Channel::kChunks} + 3; ++i)
      rec::Pen().write(*channel, rec::Faults{{1, 1, i, i}});
    _exit(0);
  }
  waitpid(child, nullptr, 0);
  rec::Lost lost;
  drain_only<rec::Lost>(reader, [&](const rec::Lost& record) { lost = record; });
  CHECK(lost.count == 3);
  CHECK(lost.start == rec::Channel::kChunks);
  reader.reclaim();
  reader.drain([](const auto&) { FAIL("a record arrived twice"); });
  CHECK(rec::Pen().write(*channel, rec::Faults{}));
}

TEST_CASE("throttling is found in an ancestor's cgroup, of either version") {
  const bool version_2 = GENERATE(true, false);
  const testing::Scratch root;
  const std::string group = version_2 ? "sys/fs/cgroup/pod/" : "sys/fs/cgroup/cpu/pod/";
  write_below(root, "proc/self/cgroup", version_2 ? "0::/pod/job\n" : "1:cpu:/pod/job\n");
  write_below(root, group + (version_2 ? "cpu.max" : "cpu.cfs_quota_us"), version_2 ? "50000 100000\n" : "50000\n");
  if (!version_2) root.write(group + "cpu.cfs_period_us", "100000\n");
  const auto throttled_for = [&](Ns time) {
    root.write(group + "cpu.stat", "nr_throttled 1\n" + (version_2 ? "throttled_usec " + std::to_string(time / kUs)
                                                                   : "throttled_time " + std::to_string(time)));
  };
  throttled_for(kSecond);
  const OwnedChannel channel;
  ThrottleWatch watch(*channel, root.path());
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
  write_below(root, "proc/stat", "cpu  1 2 3 4 50 6 7 8\ncpu0 1 2 3 4 5 6 7 8\nintr 1000 5 5\nctxt 70\nprocesses 9\n");
  root.write("proc/vmstat", "pgpgin 0\npgpgout 1000\ncompact_stall 1\nnuma_hint_faults_local 1\nnuma_hint_faults 2\n");
  const OwnedChannel channel;
  MachineWatch watch(*channel, root.path(), "no-such-nvml.so");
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
