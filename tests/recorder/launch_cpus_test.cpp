#include <catch2/catch.hpp>
#include <thread>

#include "probes/supervisor/owned_channel.h"

namespace gapscope::rec {
namespace {

cpu_set_t first_cpus(int count) {
  cpu_set_t cpus{};
  for (int cpu = 0; cpu < count; ++cpu) CPU_SET(cpu, &cpus);
  return cpus;
}

std::vector<int> avoided(int job_size, const std::vector<int>& launches) {
  cpu_set_t cpus = first_cpus(job_size);
  LaunchCpus launch_cpus;
  launch_cpus.fit_to(cpus);
  for (const int cpu : launches) launch_cpus.add(cpu);
  launch_cpus.remove_from(cpus);
  std::vector<int> removed;
  for (int cpu = 0; cpu < job_size; ++cpu) {
    if (!CPU_ISSET(cpu, &cpus)) removed.push_back(cpu);
  }
  return removed;
}

TEST_CASE("our threads avoid the latest CPUs that launched, but keep half of all and at least two") {
  CHECK(avoided(16, {}).empty());
  CHECK(avoided(16, {-1, 0, 15, 0, 0}) == std::vector{0, 15});
  CHECK(avoided(1, {0}).empty());
  CHECK(avoided(2, {0, 1}).empty());
  CHECK(avoided(3, {0, 1}) == std::vector{1});
  CHECK(avoided(4, {0, 1, 2, 3, 0, 0}) == std::vector{0, 3});
}

TEST_CASE("keeping off a CPU moves only the thread that asks") {
  cpu_set_t job;
  sched_getaffinity(0, sizeof job, &job);
  const supervisor::OwnedChannel channel;
  const int busy = sched_getcpu();
  channel->launch_cpus.fit_to(first_cpus(4));
  channel->launch_cpus.add(busy);
  cpu_set_t ours;
  std::jthread([&] {
    keep_off_launch_cpus(*channel);
    sched_getaffinity(0, sizeof ours, &ours);
  }).join();

  cpu_set_t now;
  sched_getaffinity(0, sizeof now, &now);
  CHECK(CPU_EQUAL(&now, &job));
  if (CPU_COUNT(&job) > 1) CPU_CLR(busy, &job);
  CHECK(CPU_EQUAL(&ours, &job));
}

}  // namespace
}  // namespace gapscope::rec
