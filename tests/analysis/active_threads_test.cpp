#include <random>

#include "analyzers/diagnose/index/active_threads.h"
#include "analyzers/diagnose/index/timeline.h"
#include "tests/analysis/analysed.h"

namespace gapscope::testing {

TEST_CASE("no thread that works or stirs within a window is missed, and those asleep are left out") {
  std::mt19937 random(GENERATE(1, 2, 3));
  const auto any_length = [&] { return Ns{10 * kUs} << random() % 14; };
  Stage stage;
  stage.scheduler = false;
  for (int i = 0; i < 20; ++i) {
    auto actor = stage.actor("worker");
    while (actor.now < kSecond) actor.blocked_in("sem_wait", 10 * any_length()).busy_in("fsync", any_length());
  }
  const Trace trace = std::move(stage).finish();
  const Names names(trace);
  const ActiveThreads active(trace, names);
  const auto works_in = [&](ThreadId id, const Interval& window) {
    return std::ranges::any_of(overlapping(trace[id].os_calls, window),
                               [&](const OsCall& call) { return names[call] == Syscall::kFile; });
  };
  for (int i = 0; i < 200; ++i) {
    const Ns start = 10 * kMs + random() % (kSecond - 200 * kMs);
    const Interval window{start, start + any_length()};
    const auto found = active.during(window);
    for (const ThreadId id : thread_ids(trace)) {
      if (works_in(id, window)) REQUIRE(std::ranges::binary_search(found, id));
      if (!works_in(id, {window.start - 10 * kMs, window.end + 10 * kMs}))
        REQUIRE(!std::ranges::binary_search(found, id));
    }
  }
}

}  // namespace gapscope::testing
