// The two ends of a trace.

#include "tests/analysis/analysed.h"

namespace gapscope::testing {

namespace {

// The loop runs, and then the main thread waits for a lock for ten seconds, while its holder is in `call`.
Report stuck_behind(const std::string& call, bool cut_short, Ns earlier_call = 0) {
  Stage stage;
  auto holder = stage.actor("holder");
  stage.loop(50, [&](int step) {
    if (step == 10 && earlier_call > 0) stage.main.at(holder.at(stage.main.now).busy_in(call, earlier_call).now);
  });
  const Ns stuck_at = stage.main.now;
  stage.builder.trace().end = stuck_at + 10 * kSecond;
  stage.builder.trace().cut_short = cut_short;
  stage.scheduler = false;
  holder.at(stuck_at).busy_in(call, stage.builder.unended() - stuck_at);
  stage.main.busy_in("pthread_mutex_lock", stage.builder.unended() - stuck_at);
  stage.main.thread().ties.push_back({stuck_at + kSecond, Tie::Kind::kHolder, holder.id});
  stage.main.now = stuck_at;
  return analysed(stage, {.longest_stories = 1});
}

}  // namespace

TEST_CASE("a hang is a gap that no work ends, and is blamed through calls that have no end") {
  const Report report = stuck_behind("fsync", true);
  CHECK(report.verdict == "hung");
  CHECK(report.warnings.empty());
  CHECK(report.findings[0].cause == "file_io");
  CHECK(report.findings[0].culprit->thread == "holder");
  CHECK(report.findings[0].lost_ns >= 10 * kSecond);
  CHECK_FALSE(report.findings[0].expected_gain);
  CHECK(report.stories.at(0).work_after.empty());
}

TEST_CASE("a program that ends by itself is not hung, and the report says what its last seconds show") {
  const Report report = stuck_behind("fsync", false);
  CHECK(report.verdict == "healthy");
  CHECK_THAT(report.standstill->seen,
             Catch::Contains("last 10 s") && Catch::Contains("holder (101) is blocked in fsync"));
}

TEST_CASE("a call that has taken longer before is not yet a hang") {
  CHECK(stuck_behind("fsync", true, 20 * kSecond).verdict == "stalled");
  const Report shorter = stuck_behind("fsync", true, 5 * kSecond);
  CHECK(shorter.verdict == "hung");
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
