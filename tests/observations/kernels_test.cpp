#include <catch2/catch.hpp>

#include "tests/observations/sketch.h"

namespace gapscope::testing {
namespace {

using Catch::Contains;

// Each step runs the named kernel for so long, and another for the rest of `busy_us`.
Sketch kernel_loop(const std::string& name, Ns kernel_us, Ns busy_us = 1000) {
  Sketch sketch;
  for (int step = 0; step < 100; ++step) {
    sketch.kernel(name, in_step(step, 0, kernel_us));
    if (busy_us > kernel_us) sketch.kernel("other", in_step(step, kernel_us, busy_us));
  }
  return sketch;
}

TEST_CASE("kernel_bound names the kernel, its threads a second and the next command") {
  const auto found = kernel_loop("void ns::solve<float>(int*)", 800).find("kernel_bound");
  REQUIRE(found);
  CHECK(found->cost_ns == 80 * kMs);
  CHECK(found->figures.at("kernel") == Fact("solve"));
  CHECK(std::get<double>(found->figures.at("threads_per_s")) == Approx(1.25e9));
  CHECK_THAT(found->fix, Contains("ncu --csv") && Contains("--kernel-name=solve "));
}

TEST_CASE("kernel_bound needs a busy GPU and one kernel of the program's own") {
  CHECK_FALSE(kernel_loop("solve", 600).find("kernel_bound"));
  CHECK_FALSE(kernel_loop("solve", 800, 800).find("kernel_bound"));
  for (const char* collective : {"ncclDevKernel_AllReduce", "rcclGenericKernel", "cross_device_reduce_1stage"})
    CHECK_FALSE(kernel_loop(collective, 900).find("kernel_bound"));
}

TEST_CASE("a slow kernel shares the headline only where nothing stalls") {
  const Ns stall = GENERATE(Ns{0}, 12 * kMs);
  Sketch sketch;
  sketch.kernel("solve", {0, 500 * kMs});
  sketch.kernel("solve", {500 * kMs + stall, kSecond});
  CHECK(sketch.find("kernel_bound").value().headline == (stall == 0));
}

TEST_CASE("launches of a kernel that run side by side count once") {
  Sketch sketch = kernel_loop("solve", 500);
  for (int step = 0; step < 100; ++step) sketch.kernel("solve", in_step(step, 10, 500), 2);
  CHECK_FALSE(sketch.find("kernel_bound"));
}

TEST_CASE("only the time in scope counts") {
  const auto found = kernel_loop("solve", 1000).find("kernel_bound", {}, {.window = {kMs / 2, 10 * kMs}});
  REQUIRE(found);
  CHECK(found->cost_ns == 9500 * kUs);
}

TEST_CASE("a kernel's name stays one word of the ncu command") {
  CHECK_THAT(kernel_loop("a;$x", 1000).find("kernel_bound").value().fix, Contains("--kernel-name='a;$x' "));
}

TEST_CASE("atomic_contention comes from the counters, whatever the kernel is called") {
  const std::vector<KernelProfile> contended = {{"void ns::solve<4>(int *)", 80, 1, 3, 2}};
  const auto found = kernel_loop("solve", 300).find("atomic_contention", contended);
  REQUIRE(found);
  CHECK(found->cost_ns == 30 * kMs);
  CHECK(found->headline);
  CHECK_FALSE(kernel_loop("atomic_add_contended", 1000).find("atomic_contention"));
}

TEST_CASE("atomics that are spread, or are not the limit, are no contention") {
  const auto [profile, advice] = GENERATE(table<KernelProfile, std::string>({
      {{"solve()", 70, 55, 8, 9}, "Atomic operations limit it"},
      {{"solve()", 55, 1, 40, 80}, "Memory bandwidth limits it"},
      {{"solve()", 0, 0, 90, 10}, "Arithmetic limits it"},
      {{"solve()", 30, 1, 5, 5}, "Neither compute nor memory is near its peak"},
  }));
  CHECK_FALSE(kernel_loop("solve", 1000).find("atomic_contention", {profile}));
  CHECK_THAT(kernel_loop("solve", 1000).find("kernel_bound", {profile}).value().fix, Contains(advice));
}

TEST_CASE("contention in a kernel that takes no time is not reported") {
  CHECK_FALSE(kernel_loop("solve", 10).find("atomic_contention", {{"solve()", 80, 1, 3, 2}}));
}

TEST_CASE("counters of another program are refused") {
  CHECK_THROWS_WITH(kernel_loop("solve", 1000).find("", {{"solver(int)"}}), Contains("profiles solver, which"));
}

TEST_CASE("launch_blocking: launches return only when their kernels have finished") {
  Sketch sketch;
  for (int step = 0; step < 100; ++step) sketch.kernel("k", in_step(step, 10, 800), 1, in_step(step, 0, 830));
  const auto found = sketch.find("launch_blocking");
  REQUIRE(found);
  CHECK(found->cost_ns == 99 * 40 * kUs);  // not the host's 170 µs between the calls
  CHECK(found->culprit.value().tid == 1);
}

TEST_CASE("launches that are slow for another reason are not launch_blocking") {
  Sketch sketch;
  SECTION("a full queue") {
    for (int step = 0; step < 100; ++step) sketch.kernel("k", in_step(step + 50, 0, 999), 1, in_step(step, 0, 999));
  }
  SECTION("kernels shorter than a launch") {
    for (int step = 0; step < 100; ++step) sketch.kernel("k", in_step(step, 4, 6), 1, in_step(step, 0, 8));
  }
  SECTION("a thread that is often preempted in the call") {
    for (int step = 0; step < 100; ++step) {
      sketch.kernel("k", in_step(step, 10, 800), 1, in_step(step, 0, step % 2 == 0 ? 900 : 8));
    }
  }
  CHECK_FALSE(sketch.find("launch_blocking"));
}

}  // namespace
}  // namespace gapscope::testing
