// Every report here is constructed, to pin down one rule. tests/views runs `compare` on recorded traces.
#include "analyzers/compare/compare.h"

#include <catch2/catch.hpp>

#include "analyzers/compare/slowdown_gate.h"
#include "analyzers/diagnose/pipeline/analyze.h"
#include "analyzers/render/text/comparison_text.h"
#include "tests/support/stage.h"

namespace gapscope {
namespace {

using Catch::Contains;

constexpr int64_t kSteps = 1000;

// `each` and `error` are for one step.
TimePart term(const char* kind, const char* name, Ns each, Ns error = 0, int64_t count = 1) {
  return {kind, name, each * kSteps, error * kSteps, count * kSteps};
}

Run constructed(const std::string& label, const std::vector<TimePart>& parts, const Facts& facts = {}) {
  DeviceSummary device;
  Report report{.verdict = "stalled"};
  device.profile = {.steps = kSteps, .p90_ns = 1, .parts = parts};
  for (const TimePart& part : parts) {
    device.span_ns = device.profile.total_ns += part.total_ns;
    device.profile.error_ns += part.error_ns;
  }
  for (const TimePart& part : parts) {
    if (part.kind != "idle") continue;
    report.findings.push_back({.cause = part.name, .lost_ns = part.total_ns});
    report.findings.back().expected_gain = static_cast<double>(part.total_ns) / (device.span_ns - part.total_ns);
  }
  report.devices = {device};
  return {label, facts, {}, {{"", report}}};
}

// 32 blocking copies of 4 bytes, then a kernel.
Run copying_node(const std::string& label, Ns call, const Facts& facts) {
  TimePart copies = term("tiny_copy", "copy to device", 32 * 800, 0, 32);
  copies.call_ns = call;
  return constructed(
      label, {term("kernel", "k", 300 * kUs), copies, term("idle", "tiny_copies", 32 * (call - 800), 500)}, facts);
}

Difference first_difference(const std::vector<Run>& runs) { return compare(runs).workloads.at(0).differences.at(0); }

std::vector<std::string> gate_failures(const std::vector<Run>& runs, const Comparison& comparison, double limit) {
  return check_slowdown(runs, comparison, limit).failures;
}

TEST_CASE("constructed: tiny copies of 18.2 against 5.1 us, with ECC the only difference") {
  const std::vector runs{copying_node("a", 5100, {{"ecc_enabled", false}, {"tick_ns", 4 * kMs}}),
                         copying_node("b", 18200, {{"ecc_enabled", true}, {"tick_ns", 4 * kMs}})};
  const Difference difference = first_difference(runs);
  CHECK(difference.verdict == "slower");
  CHECK(difference.parts[0].name == "tiny_copies");
  CHECK(difference.parts[0].delta_ns() == Approx(32 * 13100));
  REQUIRE(difference.candidates.size() == 1);
  CHECK(difference.candidates[0].difference == "ECC off → on");
  CHECK(difference.warnings.empty());
  CHECK_THAT(comparison_text(compare(runs), {}, false),
             Contains("5.10 µs → 18.2 µs per call") && Contains("Candidate: ECC") && Contains("nvidia-smi -e"));
  CHECK_FALSE(first_difference({runs[1], runs[0]}).gain);
}

TEST_CASE("constructed: a fact that points the wrong way, or that one side lacks, is no candidate") {
  const Run slow = copying_node("b", 18200, {{"ecc_enabled", false}});
  const Difference wrong_way = first_difference({copying_node("a", 5100, {{"ecc_enabled", true}}), slow});
  CHECK(wrong_way.candidates.empty());
  CHECK_THAT(wrong_way.unexplained, Contains("No known fact"));
  CHECK(compare({copying_node("a", 5100, {}), slow}).facts.empty());
}

TEST_CASE("constructed: each fact is set beside its own effect and no other") {
  struct Case {
    const char* key;
    Fact fast, slow;
    TimePart effect;
  };
  const std::vector<Case> cases = {
      {"tick_ns", kMs, 4 * kMs, term("idle", "timer_tick", kMs)},
      {"pcie_lanes", int64_t{16}, int64_t{8}, term("copy", "copy to device", kMs)},
      {"gpu_numa_node", int64_t{0}, int64_t{1}, term("copy", "copy to device", kMs)},
      {"copy_engines", int64_t{3}, int64_t{1}, term("overlap", "", kMs)},
      {"file_system", std::string("ext4"), std::string("nfs"), term("idle", "file_io", kMs)},
      {"ecc_enabled", false, true, term("kernel", "gather", kMs)}};
  for (const Case& one : cases) {
    for (const Case& other : cases) {
      const TimePart kernel = term("kernel", "k", 2 * kMs);
      const Difference difference = first_difference({constructed("a", {kernel}, {{one.key, one.fast}}),
                                                      constructed("b", {kernel, other.effect}, {{one.key, one.slow}})});
      CAPTURE(one.key, other.key);
      CHECK(difference.candidates.size() == (one.effect.name == other.effect.name ? 1 : 0));
    }
  }
}

TEST_CASE("constructed: the odd one out is explained only by what it alone has") {
  const auto node = [](const char* label, Ns call, bool ecc, const std::string& driver) {
    return copying_node(label, call, {{"ecc_enabled", ecc}, {"driver_version", driver}});
  };
  const Comparison comparison = compare({node("a", 5100, false, "2"), node("b", 5200, false, "1"),
                                         node("c", 18200, true, "2"), node("d", 5300, false, "1")});
  CHECK(comparison.odd_one_out == 2);
  REQUIRE(comparison.workloads[0].differences[0].candidates.size() == 1);
  CHECK(comparison.workloads[0].differences[0].candidates[0].facts == std::vector<std::string>{"ecc_enabled"});
  CHECK_FALSE(
      compare({node("a", 5000, false, "1"), node("b", 11000, false, "1"), node("c", 18000, false, "1")}).odd_one_out);
}

TEST_CASE("constructed: the spread over steps tells a difference from noise") {
  const auto verdict = [](Ns time, Ns error) {
    return first_difference({constructed("a", {term("kernel", "k", 1000, error)}),
                             constructed("b", {term("kernel", "k", time, error)})})
        .verdict;
  };
  CHECK(verdict(1100, 5) == "slower");
  CHECK(verdict(900, 5) == "faster");
  CHECK(verdict(1100, 50) == "noise");
  CHECK(verdict(1010, 1) == "same");
}

TEST_CASE("constructed: unlike workloads get a warning") {
  const Run base = constructed("a", {term("kernel", "k", kMs)});
  CHECK_THAT(first_difference({base, constructed("b", {term("kernel", "j", kMs)})}).warnings.at(0),
             Contains("little in common"));
  CHECK_THAT(first_difference({base, constructed("b", {term("kernel", "k", kMs, 0, 2)})}).warnings.at(0),
             Contains("in a step of b, k runs 2 times instead of 1"));
}

TEST_CASE("constructed: a fix that moves part of the time elsewhere") {
  const TimePart kernel = term("kernel", "k", 1000);
  const Difference difference = first_difference({constructed("a", {kernel, term("idle", "file_io", 500)}),
                                                  constructed("b", {kernel, term("idle", "lock_wait", 250)})});
  REQUIRE(difference.findings.size() == 2);
  CHECK(difference.findings[0].status == "gone");
  CHECK(difference.findings[1].status == "new");
  CHECK(difference.gain.value().predicted == Approx(0.5));
  CHECK(difference.gain->measured == Approx(0.2));
  CHECK_THAT(difference.gain->summary, Contains("instead"));
}

TEST_CASE("constructed: two rates settle whether a rhythm follows the clock or the data") {
  const auto at_rate = [](Ns step, int64_t every, int64_t bytes = 0) {
    TimePart upload = term("copy", "copy to device", step - 1000);
    upload.size = bytes;
    Run run = constructed("run", {upload, term("idle", "file_io", 1000)});
    run.reports[""].findings[0].cadence = Cadence{step * every, every, std::nullopt, "unclear"};
    return run;
  };
  const auto driver = [&](const Run& other) {
    return compare({at_rate(kMs, 500, 1000), other}).workloads[0].rhythms.at(0).driver;
  };
  CHECK(driver(at_rate(2 * kMs, 250)) == "clock");
  CHECK(driver(at_rate(2 * kMs, 500)) == "count");
  CHECK(driver(at_rate(4 * kMs, 250, 2000)) == "count");
  CHECK(driver(at_rate(2 * kMs, 250, 2000)) == "unclear");
  CHECK(driver(at_rate(2 * kMs, 350)) == "neither");
  CHECK(driver(at_rate(kMs, 500)) == "unclear");
}

TEST_CASE("constructed: the gate fails on a slower step, and on nothing to compare") {
  const auto failures = [](const Run& run, double limit) {
    const std::vector runs{constructed("a", {term("kernel", "k", 1000)}), run};
    return gate_failures(runs, compare(runs), limit).size();
  };
  CHECK(failures(constructed("b", {term("kernel", "k", 1100)}), 0.09) == 1);
  CHECK(failures(constructed("b", {term("kernel", "k", 1100)}), 0.1) == 0);
  CHECK(failures(constructed("b", {term("kernel", "k", 500)}), 0) == 0);
  CHECK(failures({"empty", {}, {}, {{"", Report{}}}}, 10) == 1);
}

TEST_CASE("a step's parts add up when streams overlap and a window cuts steps") {
  testing::Stage stage;
  for (int step = 0; step < 100; ++step) {
    const Ns start = stage.main.at((step + 1) * 3 * kMs).launch(2 * kMs).start;
    GpuWork copy{{start + kMs, start + 2500 * kUs}, 1 << 20, Direction::kToDevice, WorkKind::kCopy};
    copy.name = stage.builder.intern("copy to device");
    copy.stream = stage.builder.stream_id(testing::Stage::kPid, 0, 99);
    stage.builder.device(0).work.push_back(copy);
  }
  const Trace trace = std::move(stage).finish();
  const StepProfile profile = analyze(trace, {.scope = {.window = {31 * kMs, 94 * kMs}}}).devices.at(0).profile;
  CHECK(profile.steps == 20);
  CHECK(profile.total_ns == 60 * kMs);
  std::map<std::string, Ns> by_kind;
  for (const TimePart& part : profile.parts) by_kind[part.kind] += part.total_ns;
  CHECK(by_kind == std::map<std::string, Ns>{
                       {"kernel", 40 * kMs}, {"copy", 30 * kMs}, {"overlap", -20 * kMs}, {"idle", 10 * kMs}});
}

}  // namespace
}  // namespace gapscope
