#include "analyzers/diagnose/cases/rhythm.h"

#include <random>

#include "tests/analysis/analysed.h"

namespace gapscope::testing {
namespace {

constexpr Ns kStep = 2 * kMs;

std::optional<Cadence> cadence_of(const std::vector<std::pair<Ns, int64_t>>& ms_and_steps) {
  std::vector<Occurrence> occurrences;
  occurrences.reserve(ms_and_steps.size());
  for (const auto& [ms, step] : ms_and_steps) occurrences.push_back({{ms * kMs, ms * kMs + 2 * kMs}, 2 * kMs, step});
  return find_rhythm(occurrences, kStep).cadence;
}

}  // namespace

TEST_CASE("another thread that sleeps between its stalls is not said to count steps") {
  const bool even_steps = GENERATE(true, false);
  std::vector<Occurrence> stalls;
  Ns now = 0;
  for (int64_t i = 0; i < 7; ++i) {
    const Ns length = (20 + i * i * 37 % 70) * kMs;
    stalls.push_back({{now, now + length}, length, 150 * i});
    now += length + 150 * kStep + (even_steps ? 0 : i * 40 * kMs);
  }
  CHECK(find_rhythm(stalls, kStep, false).cadence->driver == "count");
  CHECK(find_rhythm(stalls, kStep, true).cadence->driver == (even_steps ? "unclear" : "count"));
}

TEST_CASE("steps are not counted across a flight recorder's totals") {
  Stage stage;
  stage.loop_with([&] {
    const Ns left_out = stage.gpu_free;
    stage.main.in_kernel(kSecond);
    stage.builder.device(0).summaries.push_back({{left_out, stage.main.launch(kStep).start}, kSecond});
    stage.main.sync().blocked_in("usleep", kStall);
  });
  const Finding finding = top_finding(stage);
  CHECK(finding.cadence->period_ns);
  CHECK_FALSE(finding.cadence->every_steps);
}

TEST_CASE("a cadence follows the clock, the count, or cannot tell") {
  const auto clock = cadence_of({{0, 0}, {500, 240}, {1001, 470}, {1500, 715}, {2000, 950}});
  CHECK(clock->driver == "clock");
  CHECK(clock->period_ns == 500 * kMs);
  CHECK_FALSE(clock->every_steps);

  const auto count = cadence_of({{0, 0}, {260, 130}, {585, 260}, {845, 390}, {1170, 520}});
  CHECK(count->driver == "count");
  CHECK(count->every_steps == 130);
  CHECK_FALSE(count->period_ns);

  const auto both = cadence_of({{0, 0}, {400, 200}, {800, 400}, {1201, 600}, {1600, 800}});
  CHECK(both->driver == "unclear");
  CHECK(both->period_ns == 400 * kMs);
  CHECK(both->every_steps == 200);
}

TEST_CASE("a stall that strikes one step late is not taken for the clock's") {
  CHECK(cadence_of({{0, 0}, {400, 200}, {802, 401}, {1200, 600}, {1600, 800}, {2000, 1000}})->driver == "unclear");
}

TEST_CASE("a missed beat does not change the period") {
  CHECK(cadence_of({{0, 0}, {300, 140}, {900, 431}, {1200, 560}, {1500, 712}, {1800, 850}})->period_ns == 300 * kMs);
}

TEST_CASE("a burst of gaps is one stall") {
  std::vector<Occurrence> occurrences;
  for (Ns burst = 0; burst < 6; ++burst) {
    for (Ns gap = 0; gap < 9; ++gap)
      occurrences.push_back({{(burst * 400 + gap * 8) * kMs, (burst * 400 + gap * 8 + 2) * kMs}, 2 * kMs});
  }
  const Rhythm rhythm = find_rhythm(occurrences, 0);
  CHECK(rhythm.cadence->period_ns == 400 * kMs);
  CHECK(rhythm.sizes.count == 6);
  CHECK(rhythm.sizes.median_ns == 18 * kMs);
}

TEST_CASE("random stalls have no cadence") {
  std::mt19937 random(4);
  int claimed = 0;
  for (int round = 0; round < 500; ++round) {
    std::vector<std::pair<Ns, int64_t>> stalls;
    for (Ns ms = 0; stalls.size() < 8; ms += 50 + random() % 600) stalls.emplace_back(ms, ms / 2);
    claimed += cadence_of(stalls) ? 1 : 0;
  }
  CHECK(claimed <= 5);
}

TEST_CASE("long gaps count apart from the routine short ones") {
  std::vector<Ns> losses(1000, 100 * kUs);
  losses.insert(losses.end(), 6, 60 * kMs);
  CHECK(long_loss_threshold(losses) > kMs);
}

TEST_CASE("without ranges, steps come from the repeating GPU work") {
  Stage stage;
  for (int step = 1; step < 300; ++step) {
    if (step % 40 == 0) stage.main.blocked_in("usleep", kStall).launch(kUs).name = stage.builder.intern("check");
    for (int layer = 0; layer < 3; ++layer) stage.main.launch(500 * kUs);
    stage.main.launch(300 * kUs).name = stage.builder.intern("update");
    stage.main.sync();
  }
  const Report report = analysed(stage);
  CHECK(report.devices[0].steps->name == "update");
  CHECK(report.findings[0].cadence->every_steps == 40);
}

TEST_CASE("a kernel that runs in every layer does not count as a step each time") {
  const int layers = GENERATE(2, 4, 7);
  const bool ends_in_copy = GENERATE(false, true);
  Stage stage;
  for (int step = 1; step < 300; ++step) {
    if (step % 40 == 0) stage.main.blocked_in("usleep", kStall);
    for (int layer = 0; layer < layers; ++layer) stage.main.launch(500 * kUs);
    GpuWork& last = stage.main.launch(kUs);
    last.name = stage.builder.intern("loss");
    if (ends_in_copy) last.kind = WorkKind::kCopy;
    stage.main.sync();
  }
  const Report report = analysed(stage);
  CHECK(report.devices[0].steps->count == 299);
  CHECK(report.findings[0].cadence->every_steps == 40);
}

TEST_CASE("a deep network's step is its forward and backward pass, though one tiny kernel alone runs once in it") {
  Stage stage;
  const auto run = [&](const char* kernel, Ns length) {
    stage.main.launch(length).name = stage.builder.intern(kernel);
  };
  run("add", kUs);  // sets the weights up
  stage.main.sync().computes(20 * kSecond);
  for (int step = 1; step <= 60; ++step) {
    if (step % 10 == 0) stage.main.blocked_in("usleep", kStall);
    for (int layer = 0; layer < 96; ++layer) run("forward", 100 * kUs), run("add", 10 * kUs);
    run("loss", kUs);
    for (int layer = 0; layer < 96; ++layer) run("backward", 200 * kUs), run("add", 10 * kUs);
    stage.main.sync();
  }
  const Report report = analysed(stage);
  CHECK(report.devices[0].steps->name == "loss");
  CHECK(report.findings[0].warm_up);
  CHECK(report.findings[1].cadence->every_steps == 10);
}

TEST_CASE("an autotuner's trial runs are no steps") {
  Stage stage;
  for (int trial = 0; trial < 40; ++trial) stage.main.computes(kStall).launch(kStep);
  for (int step = 0; step < 100; ++step) {
    stage.main.launch(kStep);
    stage.main.launch(kUs).name = stage.builder.intern("loss");
  }
  CHECK(analysed(stage).devices[0].steps->count == 100);
}

TEST_CASE("a check in every tenth step does not make ten steps one") {
  Stage stage;
  for (int step = 1; step < 300; ++step) {
    if (step % 10 == 0) stage.main.blocked_in("usleep", kStall).launch(kUs).name = stage.builder.intern("check");
    stage.main.launch(kStep);
    stage.main.sync();
  }
  CHECK(top_finding(stage).cadence->every_steps == 10);
}

TEST_CASE("a compiler's ranges are no steps") {
  Stage stage;
  stage.loop_with([&] {
    const Ns start = stage.main.now;
    stage.main.computes(kSecond);
    for (const char* name : {"XlaCompile:#module=jit_step#", "XlaPass:#name=fuse,module=jit_step#"})
      stage.main.thread().ranges.push_back(Range{{start, stage.main.now}, stage.builder.intern(name)});
  });
  for (Range& range : stage.main.thread().ranges) {
    if (range.name == stage.builder.intern("step")) range = Range{{range.end - kStep, range.end}, range.name};
  }
  CHECK(analysed(stage).devices[0].steps->name == "step");
}

TEST_CASE("stalls within one step are not said to follow the step count") {
  CHECK(cadence_of({{0, 5}, {400, 5}, {808, 5}, {1200, 5}, {1608, 5}})->driver != "count");
}

}  // namespace gapscope::testing
