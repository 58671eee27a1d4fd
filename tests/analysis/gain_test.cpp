// What a fix is worth, where that is not simply the time lost.
#include "tests/analysis/analysed.h"

namespace gapscope::testing {

TEST_CASE("without its round trips a thread still has to launch") {
  Stage stage;
  for (int step = 0; step < 1000; ++step) {
    stage.main.launch(kUs, "cudaLaunchKernel", 0, 10 * kUs);
    stage.main.sync();
  }
  const Finding finding = top_finding(stage);
  CHECK(finding.cause == "sync_roundtrip");
  const double step_ns = static_cast<double>(stage.main.now) / 1000;
  CHECK(*finding.expected_gain == Approx(step_ns / (10 * kUs) - 1).epsilon(0.01));
}

TEST_CASE("launching less often also closes the loop's other brief gaps") {
  Stage stage;
  for (int step = 1; step <= 2000; ++step) {
    stage.main.launch(kUs, "cudaLaunchKernel", 0, 10 * kUs);
    if (step % 10 == 0) stage.main.sync();
  }
  const Report report = analysed(stage);
  CHECK(report.findings.at(0).cause == "launch_bound");
  CHECK(lost_to(report, "sync_roundtrip") > 0);
  CHECK(*report.findings[0].expected_gain == Approx(1.0 * report.idle_ns() / report.devices[0].busy_ns));
}

TEST_CASE("an allocation as quick as a pool's is not cuda_alloc") {
  const Ns length = GENERATE(8 * kUs, 60 * kUs);
  Stage stage;
  stage.loop(100, [&](int) { stage.main.cuda("cudaMallocAsync", length); });
  CHECK((lost_to(analysed(stage), "cuda_alloc") > 0) == (length > 8 * kUs));
}

}  // namespace gapscope::testing
