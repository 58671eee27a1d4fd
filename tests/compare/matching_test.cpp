// Runs whose steps differ in work, in number, or in what marks them.
#include "analyzers/compare/compare.h"
#include "analyzers/compare/slowdown_gate.h"
#include "tests/analysis/training.h"

namespace gapscope::testing {
namespace {

std::vector<Run> pair_of(Report base, Report other) {
  return {{"a", {}, {}, {{"", std::move(base)}}}, {"b", {}, {}, {{"", std::move(other)}}}};
}

Difference difference_in(const std::vector<Run>& runs) { return compare(runs).workloads.at(0).differences.at(0); }

void check_no_verdict(const std::vector<Run>& runs, const std::string& why) {
  const Difference difference = difference_in(runs);
  CHECK(difference.verdict == "unclear");
  CHECK_FALSE(difference.gain);
  const GateFindings gate = check_slowdown(runs, compare(runs), 0.05);
  CHECK(gate.failures.empty());
  CHECK_THAT(gate.doubts.at(0), Catch::Contains(why));
}

}  // namespace

TEST_CASE("a larger batch gets no verdict until its units of work are stated") {
  auto runs = pair_of(Training{}.report(), Training{.batch = 32, .kernel = 1200 * kUs}.report());
  check_no_verdict(runs, "4 times as much work");
  CHECK_THAT(difference_in(runs).summary, Catch::Contains("b is faster"));
  runs[0].units = 8;
  runs[1].units = 32;
  CHECK(difference_in(runs).verdict == "faster");
  CHECK(difference_in(runs).change == Approx(-0.5).margin(0.04));
}

TEST_CASE("epoch boundaries are no noise, and a lone long step does not hide a faster median") {
  const std::string frame =
      GENERATE("/site-packages/torch/utils/data/dataloader.py:_get_iterator:1", "/app/train.py:other:1");
  const auto boundary = [&](Stage& stage, int step) {
    if (step == 50) stage.main.seen_in({frame}, kSecond).in_kernel(kSecond);
  };
  const auto runs = pair_of(Training{.kernel = 1400 * kUs, .before_step = boundary}.report(),
                            Training{.kernel = 700 * kUs, .before_step = boundary}.report());
  CHECK(difference_in(runs).verdict == "faster");
}

TEST_CASE("a run that is too short to meet a stall does not show that it is gone") {
  const auto run = [](int steps, bool stalls) {
    Stage stage;
    stage.loop(steps, [&](int step) {
      if (stalls && step % 250 == 249) stage.main.blocked_in("fsync", 50 * kMs);
    });
    return analysed(stage);
  };
  const auto runs = pair_of(run(2000, true), run(220, true));
  check_no_verdict(runs, "too short");
  check_no_verdict({runs[1], runs[0]}, "too short");
  CHECK(difference_in(runs).findings.at(0).status == "unknown");
  CHECK(difference_in(pair_of(run(2000, true), run(600, false))).findings.at(0).status == "gone");
}

TEST_CASE("steps that hold other kernels are not matched") {
  Stage stage;
  for (int step = 0; step < 50; ++step) stage.main.in_kernel(kMs).launch(kMs / 2);
  const auto runs = pair_of(Training{}.report(), analysed(stage));
  check_no_verdict(runs, "same kernels");
  CHECK(compare(runs).workloads[0].unit == "second");
}

TEST_CASE("the GPU's clock of the moment is no difference between machines") {
  auto runs = pair_of(Training{}.report(), Training{.kernel = kMs}.report());
  runs[0].facts["gpu_clock_mhz"] = int64_t{345};
  runs[1].facts["gpu_clock_mhz"] = int64_t{1980};
  CHECK(compare(runs).facts.empty());
  CHECK(difference_in(runs).unexplained.empty());
}

}  // namespace gapscope::testing
