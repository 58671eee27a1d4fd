#include "collectors/load/load.h"
#include "tests/analysis/analysed.h"

namespace gapscope::testing {
namespace {

// Of the programs in tests/jobs, on an H200. They are stripped of folder names and native stacks.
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

}  // namespace gapscope::testing
