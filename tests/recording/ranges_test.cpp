#ifdef GAPSCOPE_MARKS_RANGES
#include <catch2/catch.hpp>

#include "collectors/recording/recording.h"
#include "tests/support/scratch.h"

namespace gapscope::testing {
namespace {

TEST_CASE("NVTX ranges are recorded in each domain's own order, on the thread where they began") {
  const Scratch scratch;
  REQUIRE(run_gapscope({"record", "-o", scratch.path("run"), "--", GAPSCOPE_MARKS_RANGES}).exit_code == 0);
  const Trace trace = load_recording(scratch.path("run"), {});
  std::map<std::string, Interval> ranges;
  for (const Thread& thread : trace.threads) {
    CHECK((thread.ranges.empty() || thread.tid == thread.pid));
    for (const Range& range : thread.ranges) ranges[trace[range.name]] = range;
  }
  REQUIRE(ranges.size() == 3);
  CHECK(ranges.at("plain").end <= ranges.at("started").start);
  CHECK(ranges.at("started").start <= ranges.at("in a domain").end);
}

}  // namespace
}  // namespace gapscope::testing
#endif
