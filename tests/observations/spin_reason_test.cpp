#include <catch2/catch.hpp>

#include "tests/observations/sketch.h"

namespace gapscope::testing {
namespace {

constexpr Interval wait_in(int step) { return in_step(step, 10, 990); }

// A kernel in each of 100 steps, with thread 1 on the CPU unless a test says otherwise.
Sketch awaited_kernels(const std::string& call) {
  Sketch sketch;
  sketch.thread(1).scheduling_known = kAllTime;
  for (int step = 0; step < 100; ++step) {
    sketch.kernel("k", in_step(step, 0, 980));
    if (!call.empty()) sketch.cuda_call(1, call, wait_in(step));
  }
  return sketch;
}

void sleep_through(Sketch& sketch, int step) {
  sketch.thread(1).off_cpu.push_back({wait_in(step)});
  sketch.os_call(1, "sem_wait", wait_in(step));
}

std::string spin_reason(Sketch& sketch) {
  const auto found = sketch.find("spin_wait");
  return found ? std::get<std::string>(found->figures.at("reason")) : "no spin";
}

TEST_CASE("why waits spin is read from how they behave") {
  Sketch on_event = awaited_kernels("cudaEventSynchronize");
  CHECK(spin_reason(on_event) == "plain_event");

  Sketch sketch = awaited_kernels("cudaStreamSynchronize");
  std::string expected;
  SECTION("all spin") { expected = "not_set"; }
  SECTION("all sleep") {
    expected = "no spin";
    for (int step = 0; step < 100; ++step) sleep_through(sketch, step);
  }
  SECTION("the later ones sleep") {
    expected = "set_late";
    for (int step = 60; step < 100; ++step) sleep_through(sketch, step);
  }
  SECTION("every other one sleeps") {
    expected = "set_elsewhere";
    for (int step = 0; step < 100; step += 2) sleep_through(sketch, step);
  }
  SECTION("the later ones are preempted, which is no sleep") {
    expected = "not_set";
    for (int step = 60; step < 100; ++step) sketch.thread(1).off_cpu.push_back({wait_in(step)});
  }
  SECTION("they yield") {
    expected = "yielding";
    for (int step = 0; step < 100; ++step) sketch.os_call(1, "sched_yield", in_step(step, 20, 22));
  }
  CHECK(spin_reason(sketch) == expected);
}

TEST_CASE("a thread that stages pageable memory is working, not spinning") {
  const bool pageable = GENERATE(true, false);
  Sketch sketch;
  sketch.thread(1).scheduling_known = kAllTime;
  for (int step = 0; step < 100; ++step) {
    sketch.copy(Direction::kToDevice, in_step(step, 300, 980), 1, "cudaMemcpy").pageable = pageable;
    sketch.thread(1).cuda_calls.back().start = step * kMs;
    sketch.thread(1).cuda_calls.back().end = wait_in(step).end;
  }
  CHECK(spin_reason(sketch) == (pageable ? "no spin" : "not_set"));
}

TEST_CASE("a polling loop whose calls were not traced shows in the samples") {
  const auto [innermost, expected] =
      GENERATE(table<std::string, std::string>({{"cudaStreamQuery", "polling"}, {"prepare_batch", "no spin"}}));
  Sketch sketch = awaited_kernels("");
  const std::vector<Frame> frames = {
      {sketch.builder.intern(innermost)}, {sketch.builder.intern("run")}, {sketch.builder.intern("main")}};
  const StackId stack = sketch.builder.trace().stacks.intern(frames);
  for (int step = 0; step < 100; ++step) sketch.thread(1).samples.push_back({step * kMs + 500 * kUs, stack});
  CHECK(spin_reason(sketch) == expected);
}

}  // namespace
}  // namespace gapscope::testing
