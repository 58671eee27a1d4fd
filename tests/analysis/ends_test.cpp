// The two ends of a trace.

#include "tests/analysis/analysed.h"

namespace gapscope::testing {

TEST_CASE("a gap that no work ends is blamed through calls that have no end, if the span runs on") {
  const bool to_the_end = GENERATE(true, false);
  Stage stage;
  auto holder = stage.actor("holder");
  stage.loop(50, [](int) {});
  const Ns stuck_at = stage.main.now;
  stage.builder.trace().end = stuck_at + 10 * kSecond;
  stage.scheduler = false;
  holder.at(stuck_at).busy_in("fsync", stage.builder.unended() - stuck_at);
  stage.main.busy_in("pthread_mutex_lock", stage.builder.unended() - stuck_at).woken_by(holder);
  stage.main.now = stuck_at;

  const Report report = analysed(stage, {.scope = {.to_the_end = to_the_end}, .longest_stories = 1});
  CHECK(report.warnings.empty());
  if (!to_the_end) {
    CHECK(report.verdict == "healthy");
    return;
  }
  CHECK(report.findings[0].cause == "file_io");
  CHECK(report.findings[0].culprit->thread == "holder");
  CHECK(report.findings[0].lost_ns >= 10 * kSecond);
  CHECK(report.stories.at(0).work_after.empty());
}

TEST_CASE("the time before the first work goes through the same passes as a gap") {
  Stage stage;
  stage.builder.trace().start = 0;
  stage.main.computes(kSecond);
  stage.main.thread().ranges.push_back(Range{{0, kSecond}, stage.builder.intern("XlaCompile")});
  stage.loop(50, [](int) {});
  CHECK(analysed(stage).devices[0].startup_cause == "jit_compile");
}

}  // namespace gapscope::testing
