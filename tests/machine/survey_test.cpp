#include <catch2/catch.hpp>
#include <sstream>

#include "analyzers/render/json/survey_json.h"
#include "analyzers/render/text/survey_text.h"
#include "collectors/support/error.h"
#include "probes/machine/placement.h"
#include "tests/support/scratch.h"

namespace gapscope::machine {
namespace {

using Catch::Contains;

constexpr int64_t kBrief = 1'000'000;
const std::string kSavedProbe = GAPSCOPE_SOURCE_DIR "/tests/data/scenarios/probe.json";

std::string text_of(const Survey& survey) {
  std::ostringstream text;
  write_survey_text(text, survey, {});
  return text.str();
}

TEST_CASE("a spread holds the percentiles") {
  std::vector<double> values;
  for (int value = 100; value >= 0; --value) values.push_back(value);
  const Spread spread = spread_of(values);
  CHECK(std::vector{spread.min, spread.p10, spread.median, spread.p90, spread.p99, spread.max} ==
        std::vector<double>{0, 10, 50, 90, 99, 100});
  CHECK(spread_of({}).samples == 0);
}

TEST_CASE("sampling drops the warm-up, and takes one sample even with no time") {
  double next = 0;
  const Spread spread = sample_for(0, [&] { return ++next; });
  CHECK(spread.samples == 1);
  CHECK(spread.median == 2);
}

TEST_CASE("without the GPU half the host is measured, and nothing is left on the disk") {
  const testing::Scratch folder;
  const std::vector<int> cpus = allowed_cpus();
  const Survey survey =
      survey_machine({.folder = folder.path(), .gpu_library = folder.path("none.so"), .budget_ns = kBrief});
  std::map<std::string, double> medians;
  for (const Measurement& measurement : survey.measurements) medians[measurement.key] = measurement.spread.median;
  for (const char* key : {"thread_wakeup_ns", "sleep_overshoot_ns", "memory_local_bytes_per_s", "fsync_ns"}) {
    CHECK(medians[key] > 0);
  }
  CHECK_THAT(text_of(survey), Contains("Not measured: GPU (this gapscope was built without the CUDA toolkit)"));
  CHECK(std::filesystem::is_empty(folder.path()));
  CHECK(allowed_cpus() == cpus);
}

TEST_CASE("a folder that cannot be written skips only fsync") {
  Survey survey;
  measure_disk(survey, kBrief, "/no/such/folder");
  CHECK(survey.measurements.empty());
  CHECK_THAT(text_of(survey), Contains("fsync (cannot write in the folder: No such file"));
}

TEST_CASE("remote memory is sought on another node than the thread's") {
  const testing::Scratch root;
  root.write("sys/devices/system/node/has_memory", "0,63");
  root.write("sys/devices/system/node/node0/cpulist", "0-1023");
  Survey survey;
  measure_memory(survey, kBrief, root.path());
  CHECK(survey.measurements.size() == 1);
  CHECK_THAT(text_of(survey), Contains("remote memory (cannot place memory on node 63"));
}

TEST_CASE("a saved probe of version 1 reads, and is written back as it was") {
  const Survey survey = read_survey(kSavedProbe);
  std::ostringstream json;
  write_survey_json(json, survey);
  CHECK(json.str() == testing::read_file(kSavedProbe));
  CHECK_THAT(text_of(survey), Contains("ECC on") && Contains("tick 4.00 ms") && Contains("16 of 16 lanes") &&
                                  Contains("52.7 GB/s") && !Contains("governor"));
}

TEST_CASE("a probe saved by a Windows editor reads the same") {
  const testing::Scratch scratch;
  std::string saved = "\xEF\xBB\xBF";
  for (const char c : testing::read_file(kSavedProbe)) saved += c == '\n' ? "\r\n" : std::string(1, c);
  CHECK(read_survey(scratch.write("probe.json", saved)).facts == read_survey(kSavedProbe).facts);
}

TEST_CASE("what is not a probe is refused with the cause") {
  const testing::Scratch scratch;
  const auto [content, cause] = GENERATE(table<std::string, std::string>({
      {"", "is empty"},
      {"GPU   NVIDIA H100", "is not JSON"},
      {R"({"schema": 1, "kind": "pro)", "cut short"},
      {R"({"schema": 1, "verdict": "healthy", "machine": {}})", "is not a probe"},
      {R"({"schema": 2, "kind": "probe"})", "another version"},
      {R"({"schema": 1, "kind": "probe", "machine": {}})", "not a whole probe"},
      {"[1]", "not a whole probe"},
  }));
  CHECK_THROWS_WITH(read_survey(scratch.write("p.json", content)), Contains("p.json: ") && Contains(cause));
  CHECK_THROWS_WITH(read_survey(scratch.path("absent")), Contains("No such file"));
  CHECK_THROWS_WITH(read_survey(scratch.path()), Contains("Is a directory"));
  CHECK_THROWS_WITH(read_survey("/dev/zero"), Contains("limit of 1 MiB"));
}

TEST_CASE("text from the machine cannot steer the terminal") {
  CHECK_THAT(text_of({.facts = {{"cpu_model", "a\x1b[2Jb"}}}), !Contains("\x1b"));
}

}  // namespace
}  // namespace gapscope::machine
