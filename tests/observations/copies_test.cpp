#include <catch2/catch.hpp>

#include "tests/observations/sketch.h"

namespace gapscope::testing {
namespace {

TEST_CASE("no_copy_overlap: the gain is bounded by the slowest stage, given the copy engines") {
  Sketch sketch;
  const int engines = GENERATE(1, 2);
  sketch.builder.device(0).copy_engines = engines;
  for (int step = 0; step < 100; ++step) {
    sketch.copy(Direction::kToDevice, in_step(step, 0, 300));
    sketch.kernel("k", in_step(step, 300, 700));
    sketch.copy(Direction::kToHost, in_step(step, 700, 1000));
  }
  const auto found = sketch.find("no_copy_overlap");
  REQUIRE(found);
  CHECK(found->cost_ns == (engines == 1 ? 40 : 60) * kMs);
  CHECK(found->expected_gain.value() == Approx(engines == 1 ? 1000 / 600.0 - 1 : 1000 / 400.0 - 1));
}

TEST_CASE("no_copy_overlap's fix is for the obstacle that the trace shows") {
  const auto [pageable, api, stream, fix] = GENERATE(table<bool, std::string, int, std::string>({
      {true, "cudaMemcpyAsync", 2, "Pin the host buffers"},
      {false, "cudaMemcpy", 1, "Use cudaMemcpyAsync"},
      {false, "cudaMemcpyAsync", 1, "Copy the next step's data in a second stream"},
      {false, "cudaMemcpyAsync", 2, "Give each stage a buffer"},
  }));
  Sketch sketch;
  for (int step = 0; step < 100; ++step) {
    sketch.copy(Direction::kToDevice, in_step(step, 0, 400), stream, api).pageable = pageable;
    sketch.kernel("k", in_step(step, 400, 1000));
  }
  CHECK_THAT(sketch.find("no_copy_overlap").value().fix, Catch::StartsWith(fix));
}

TEST_CASE("copies that overlap already, or have little to gain, are not no_copy_overlap") {
  Sketch sketch;
  const auto loop = [&](Ns copy_end, Ns kernel_start, Ns kernel_end) {
    for (int step = 0; step < 100; ++step) {
      sketch.copy(Direction::kToDevice, in_step(step, 0, copy_end), 2);
      sketch.kernel("k", in_step(step, kernel_start, kernel_end));
    }
  };
  SECTION("overlapped") { loop(500, 100, 1000); }
  SECTION("short copies") { loop(100, 100, 1000); }
  SECTION("a GPU that mostly waits for the host") { loop(200, 200, 400); }
  SECTION("a model loaded once") {
    sketch.copy(Direction::kToDevice, {-100 * kMs, -kMs});
    loop(20, 20, 1000);
  }
  CHECK_FALSE(sketch.find("no_copy_overlap"));
}

// An upload in each of 1,000 steps. Thread 2 writes a file through the first 20 steps of every 100.
template <typename CopyUs>
Sketch uploads_beside_writes(CopyUs copy_us, const std::string& call = "fwrite") {
  Sketch sketch;
  for (int step = 0; step < 1000; ++step) {
    sketch.copy(Direction::kToDevice, in_step(step, 0, copy_us(step)));
    if (step % 100 == 0) sketch.os_call(2, call, in_step(step, 0, 20'000));
  }
  return sketch;
}

Ns slow_in_first_fifth(int step) { return step % 100 < 20 ? 300 : 100; }

TEST_CASE("slowed_by_host: copies take longer while another thread writes") {
  const auto found = uploads_beside_writes(slow_in_first_fifth).find("slowed_by_host");
  REQUIRE(found);
  CHECK(found->culprit.value().tid == 2);
  CHECK(found->cost_ns == 200 * (200 * kUs));
  CHECK_THAT(found->summary, Catch::Contains("upload of 4.00 MB") && Catch::Contains("file I/O"));
}

TEST_CASE("slowed_by_host also follows a busy thread and a recorded counter") {
  Sketch sketch = uploads_beside_writes(slow_in_first_fifth, "nanosleep");
  std::string what;
  SECTION("a busy thread") {
    what = "thread 3 computes";
    sketch.thread(3).scheduling_known = {0, kSecond};
    for (int step = 0; step < 1000; step += 100) sketch.thread(3).off_cpu.push_back({in_step(step, 20'000, 100'000)});
  }
  SECTION("a counter") {
    what = "disk writes";
    Counter& counter = sketch.builder.trace().counters.emplace_back(Counter{what, "MB/s"});
    for (int step = 0; step < 1000; step += 20)
      counter.readings.push_back({in_step(step, 0, 20'000), step % 100 == 0 ? 900.0 : 1.0});
  }
  CHECK_THAT(sketch.find("slowed_by_host").value().summary, Catch::Contains(what));
}

TEST_CASE("work that is not slower in step with the activity is not slowed_by_host") {
  const auto find = [](Sketch sketch) { return sketch.find("slowed_by_host"); };
  CHECK_FALSE(find(uploads_beside_writes([](int) { return 100; })));
  CHECK_FALSE(find(uploads_beside_writes([](int step) { return step % 3 == 0 ? 100 : 300; })));
  CHECK_FALSE(find(uploads_beside_writes([](int step) { return step < 20 ? 900 : 100; })));
  CHECK_FALSE(find(uploads_beside_writes(slow_in_first_fifth, "pthread_cond_wait")));
}

TEST_CASE("work that is slower beside other GPU work is not slowed_by_host") {
  Sketch sketch = uploads_beside_writes(slow_in_first_fifth);
  for (int step = 0; step < 1000; ++step) {
    if (step % 100 < 20) sketch.copy(Direction::kToHost, in_step(step, 10, 290), 2);
  }
  CHECK_FALSE(sketch.find("slowed_by_host"));
}

}  // namespace
}  // namespace gapscope::testing
