// What --ncu and --machine read.
#include <catch2/catch.hpp>

#include "analyzers/diagnose/pipeline/add_survey.h"
#include "collectors/ncu/kernel_profile.h"
#include "tests/support/scratch.h"

namespace gapscope::testing {
namespace {

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  for (size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
  return text;
}

std::string real_csv() { return read_file(GAPSCOPE_SOURCE_DIR "/tests/data/scenarios/atomics.csv"); }

TEST_CASE("ncu's CSV reads the same however it was saved") {
  const std::string real = real_csv();
  const std::string table = real.substr(real.find("\"ID\""));
  const std::string names = replaced(ncu_metrics(), ",", "\",\"");
  const std::vector<std::string> forms = {
      real, "the program's \"output, unbalanced\n" + real + "and, more, of, it, after, the, table\n",
      "\xEF\xBB\xBF" + replaced(table, "\n", "\r\n"),
      replaced(replaced(replaced(replaced(table, "\",\"", ";"), "\"", ""), "78.89", "78,89"), "0.99", "0,99"),
      R"("ID","Kernel Name",")" + names + "\"\n\"\",\"\",\"%\",\"%\",\"%\",\"%\"\n" +
          "\"0\",\"count_together(const unsigned char *, unsigned long long "
          "*)\",\"78.89\",\"0.99\",\"2.39\",\"1.30\"\n"};
  const std::string& saved = forms[GENERATE_COPY(range<size_t>(0, forms.size()))];
  const Scratch scratch;
  const auto profiles = read_kernel_profiles(scratch.write("ncu.csv", saved));
  REQUIRE(profiles.size() == 1);
  CHECK(profiles[0].kernel == "count_together(const unsigned char *, unsigned long long *)");
  CHECK(std::vector{profiles[0].busiest_atomic_unit, profiles[0].mean_atomic_unit, profiles[0].compute,
                    profiles[0].memory} == std::vector{78.89, 0.99, 2.39, 1.30});
}

TEST_CASE("a file with no profile is refused with the cause") {
  const std::string real = real_csv();
  const auto [content, cause] = GENERATE_COPY(table<std::string, std::string>({
      {"", "is empty"},
      {"a,b\n1,2\n", "no table"},
      {"==WARNING== No kernels were profiled.\n", "no kernel was profiled"},
      {"==ERROR== ERR_NVGPUCTRPERM - The user does not have permission\n", "ncu failed: ==ERROR== ERR_NVGPUCTRPERM"},
      {"NVR", "ncu --import"},
      {"\xFF\xFE=", "UTF-16"},
      {real.substr(0, real.find("2.39") + 1), "cut short"},
      {replaced(real, "active.max", "active.min"), "give ncu --metrics"},
      {replaced(real, "78.89", "n/a"), "lacks counters"},
  }));
  const Scratch scratch;
  CHECK_THROWS_WITH(read_kernel_profiles(scratch.write("ncu.csv", content)),
                    Catch::Contains("ncu.csv: ") && Catch::Contains(cause));
}

TEST_CASE("a probe adds its facts to a trace, and one of another machine draws a warning") {
  const std::string gpu = GENERATE("H100", "H200");
  Trace trace{.machine = {{"gpu_name", "H100"}}};
  add_survey(trace, {.facts = {{"gpu_name", gpu}, {"ecc_enabled", true}}});
  CHECK(trace.machine == Facts{{"gpu_name", "H100"}, {"ecc_enabled", true}});
  CHECK(trace.warnings.size() == (gpu == "H100" ? 0 : 1));
}

}  // namespace
}  // namespace gapscope::testing
