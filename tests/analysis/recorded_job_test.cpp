#include "collectors/load/load.h"
#include "tests/analysis/analysed.h"

namespace gapscope::testing {
namespace {

// Of the programs in tests/jobs, on an H200. They are stripped of folder names, and most of native stacks.
Report report_of_job(const std::string& name) {
  return analyze(load_trace(GAPSCOPE_SOURCE_DIR "/tests/data/recordings/" + name + "-v1.gapscope", {}), {});
}

}  // namespace

TEST_CASE("real NCCL: the late one of two ranks on one GPU is found, though the all-reduce is in a graph") {
  const Report report = report_of_job("graph-straggler");
  REQUIRE(report.devices.size() == 2);
  CHECK(report.devices[1].shared_gpu == 0);
  const Observation& straggler = report.observations.at(0);
  CHECK(straggler.title == "Rank 0 holds up the others");
  CHECK(straggler.headline);
  CHECK(straggler.culprit->location == "/job/graph-straggler.py:32");
  CHECK(straggler.culprit->source == "json.loads(json.dumps(RECORDS))");
  CHECK(1 + *straggler.expected_gain == Approx(3.15).epsilon(0.25));  // as measured with --fixed
}

TEST_CASE("real NCCL: an all-reduce that never ends leads to the line of the rank that has not entered it") {
  const Report report = report_of_job("uneven-ranks");
  CHECK(report.verdict == "hung");
  CHECK_THAT(report.standstill->seen, Catch::Contains("rank 1 is in AllReduce, which rank 0 has not entered"));
  CHECK(report.findings.at(0).culprit->location == "/job/hang-uneven-ranks.py:19");
  CHECK(report.findings.at(0).evidence.size() == 1);  // and nothing of a range that NCCL leaves open
}

TEST_CASE("an inspection finds a rhythm, though its times are only good to a millisecond") {
  const Finding finding = report_of_job("inspected-pool").findings.at(0);
  REQUIRE(finding.cadence);
  CHECK(*finding.cadence->period_ns == Approx(20.3 * kMs).epsilon(0.03));
}

TEST_CASE("a saved inspection follows a future through the pool's thread to the worker's line") {
  const Report report = report_of_job("inspected-pool");
  CHECK(report.estimated);
  CHECK(static_cast<double>(report.idle_ns()) / report.span_ns() ==
        Approx(0.57).margin(0.05));  // as a recording has it
  const Finding& finding = report.findings.at(0);
  CHECK(finding.cause == "input_wait");
  CHECK(finding.chain.size() == 3);
  CHECK(finding.lines.at(0).location == "/job/pool-rewards.py:9");
}

}  // namespace gapscope::testing
