// Spans, scopes, and the promise that every idle nanosecond is counted once.
#include <random>
#include <sstream>

#include "analyzers/diagnose/names/code.h"
#include "analyzers/render/json/report_json.h"
#include "analyzers/render/text/text.h"
#include "analyzers/report/headline.h"
#include "collectors/support/error.h"
#include "tests/analysis/analysed.h"
#include "tests/support/scratch.h"

namespace gapscope::testing {
namespace {

std::string json_of(const Report& report) {
  std::ostringstream out;
  write_json(report, out);
  return out.str();
}

// Threads that do anything at all, with no regard for one another.
void improvise(Stage& stage, unsigned seed, int moves) {
  std::mt19937 random(seed);
  std::vector actors = {stage.main, stage.actor("a"), stage.actor("cuda-EvtHandlr"), stage.actor("c", 200)};
  const std::vector<std::string> libc = {
      "fsync", "read", "poll", "usleep", "pthread_mutex_lock", "pthread_cond_wait", "sem_post", "mmap", "ioctl", "odd"};
  const std::vector<std::string> cuda = {"cudaFree", "cudaLaunchKernel", "cudaLaunchHostFunc", "cudaStreamSynchronize",
                                         "cudaMemcpy"};
  for (int move = 0; move < moves; ++move) {
    auto& actor = actors[random() % actors.size()];
    const Ns length = Ns{1} << random() % 23;
    switch (random() % 9) {
      case 0: actor.blocked_in(libc[random() % libc.size()], length); break;
      case 1: actor.cuda(cuda[random() % cuda.size()], length); break;
      case 2: actor.computes(length); break;
      case 3: actor.off_cpu(length); break;
      case 4: actor.paused(static_cast<PauseKind>(random() % 10), length); break;
      case 5: actor.now -= std::min(actor.now, length / 4); break;
      default:
        stage.gpu_free = actor.now;
        actor.launch(length / 8, cuda[random() % cuda.size()], random() % 2 * length / 16);
    }
  }
}

Ns idle_by_sweeping(const Device& device) {
  const auto busy = merged({device.work.begin(), device.work.end()});
  Ns end = 0;
  for (const GpuWork& work : device.work) end = std::max(end, work.end);
  return end - device.work.front().start - covered(busy, kAllTime);
}

}  // namespace

TEST_CASE("whatever the threads do, the findings add up to the idle time") {
  for (unsigned seed = 0; seed < 150; ++seed) {
    CAPTURE(seed);
    Stage stage;
    stage.scheduler = seed % 3 != 0;
    stage.libc = seed % 5 != 0;
    improvise(stage, seed, 300);
    const Trace trace = std::move(stage).finish();
    const Report report = analyze(trace, {.longest_stories = 3});
    Ns lost = 0;
    for (const Finding& finding : report.findings) lost += finding.lost_ns;
    REQUIRE(report.idle_ns() == idle_by_sweeping(trace.devices[0]));
    REQUIRE(lost == report.idle_ns());
    for (const ListedGap& gap : report.gaps) REQUIRE(report.findings.at(gap.finding).cause == gap.cause);
    REQUIRE_FALSE(report_text(report, {}, true).empty());
  }
}

TEST_CASE("the report is the same on any number of threads") {
  Stage stage;
  improvise(stage, 1, 200'000);
  const Trace trace = std::move(stage).finish();
  CHECK(json_of(analyze(trace, {.jobs = 1})) == json_of(analyze(trace, {.jobs = 5})));
}

TEST_CASE("a report reads back as it was written") {
  Stage stage;
  improvise(stage, 2, 400);
  const std::string written = json_of(analysed(stage, {.longest_stories = 2}));
  const Scratch scratch;
  CHECK(json_of(read_json_report(scratch.write("report.json", written))) == written);
  CHECK_THROWS_WITH(read_json_report(scratch.write("new.json", R"({"schema": 99, "verdict": "healthy"})")),
                    Catch::Contains("schema 99"));
  CHECK_THROWS_WITH(read_json_report(scratch.write("cut.json", written.substr(0, 500))), Catch::Contains("cut short"));
}

TEST_CASE("a scope cuts gaps, and keeps their causes") {
  Stage stage;
  stage.main.launch(10 * kMs);
  stage.main.sync().blocked_in("fsync", kStall).launch(10 * kMs);
  stage.main.thread().ranges.push_back(Range{{5 * kMs, 25 * kMs}, stage.builder.intern("phase")});
  const Trace trace = std::move(stage).finish();

  const Report window = analyze(trace, {.scope = {.window = {15 * kMs, 20 * kMs}}});
  CHECK(window.span_ns() == 5 * kMs);
  CHECK(lost_to(window, "file_io") == 5 * kMs);
  CHECK_THAT(window.warnings.at(0), Catch::Contains("cuts through 1 gap"));
  CHECK(analyze(trace, {.scope = {.range = "phase"}}).span_ns() == 20 * kMs);
  CHECK_THROWS_WITH(analyze(trace, {.scope = {.range = "other"}}), Catch::Contains("it has 'phase'"));
  CHECK_THROWS_WITH(analyze(trace, {.scope = {.device = 3}}), Catch::Contains("device 3"));
  CHECK_THROWS_AS(analyze(trace, {.scope = {.window = {kSecond, 2 * kSecond}}}), UserError);
}

TEST_CASE("what a flight recorder kept only as totals is not idle time") {
  Stage stage;
  stage.main.launch(10 * kMs);
  const Ns left_out = stage.gpu_free;
  stage.main.sync().in_kernel(kSecond);
  const Ns resumed = stage.main.launch(10 * kMs).start;
  stage.builder.device(0).summaries.push_back({{left_out, resumed}, 900 * kMs});
  const Report report = analysed(stage);
  CHECK(report.idle_ns() == 0);
  CHECK(report.devices[0].summarised_idle_ns == resumed - left_out - 900 * kMs);
}

TEST_CASE("a flight recorder that kept no gap is judged by its totals") {
  Stage stage;
  stage.builder.device(0).summaries.push_back({{0, 2 * kSecond}, 1100 * kMs});
  const Report report = analysed(stage);
  CHECK(report.verdict == "stalled");
  CHECK(headline_figures(report) == "Device 0, 2.00 s: GPU idle 900 ms (45%).");
  CHECK_THAT(headline_verdict(report), Catch::Contains("No gap was long enough"));
}

TEST_CASE("the time after the last work is reported apart, and leads if it may be a hang") {
  const Ns tail = GENERATE(300 * kMs, 2 * kSecond);
  Stage stage;
  stage.main.launch(100 * kMs);
  stage.builder.trace().end = stage.gpu_free + tail;
  const Trace trace = std::move(stage).finish();
  const Report report = analyze(trace, {});
  CHECK(report.idle_ns() == 0);
  CHECK(report.devices[0].tail_ns == tail);
  CHECK((headline_verdict(report).find("no GPU work in the last 2.0 s") != std::string::npos) == (tail > kSecond));
  CHECK(analyze(trace, {.scope = {.window = {0, 50 * kMs}}}).devices[0].tail_ns == 0);
}

TEST_CASE("launches with no kernels at all leave every finding in doubt") {
  Stage stage;
  stage.main.launch(kMs, "cudaMemcpyAsync").kind = WorkKind::kCopy;
  stage.main.cuda("cudaLaunchKernel", kStall).launch(kMs, "cudaMemcpyAsync").kind = WorkKind::kCopy;
  const Report report = analysed(stage);
  CHECK_THAT(report.warnings.at(0), Catch::Contains("no kernels"));
  CHECK(report.findings[0].confidence == "low");
  CHECK_FALSE(report.findings[0].expected_gain);
}

TEST_CASE("healthy means under 2% idle and no gap of 10 ms") {
  const auto verdict_with = [](Ns gap, Ns kernel) {
    Stage stage;
    stage.main.launch(kernel);
    stage.main.launch(kernel, "cudaLaunchKernel", gap);
    return analysed(stage).verdict;
  };
  CHECK(verdict_with(9 * kMs, kSecond) == "healthy");
  CHECK(verdict_with(10 * kMs, kSecond) == "stalled");
  CHECK(verdict_with(kMs, 20 * kMs) == "stalled");
}

TEST_CASE("only the longest 10,000 gaps are listed") {
  Stage stage;
  for (int i = 0; i < 10'500; ++i) stage.main.sync().in_kernel(i).launch(kUs);
  const Report report = analysed(stage, {.min_gap = 0});
  CHECK(report.gaps.size() == 10'000);
  CHECK(report.gaps.back().end_ns == report.devices[0].end_ns - kUs);
}

TEST_CASE("function names lose their types and parameters") {
  CHECK(function_name("void ns::Writer<int>::close<long>(int, bool) const") == "ns::Writer::close");
  CHECK(function_name("(anonymous namespace)::flush(char const*)") == "flush");
  CHECK(function_name("run(int)::{lambda()#1}::operator()() const") == "run");
  CHECK(function_name("decltype(auto) xla::pick<int>(int)") == "xla::pick");
  CHECK(function_name("decltype ({parm#1}()) call<F>(F) const") == "call");
  CHECK(function_name("main") == "main");
}

}  // namespace gapscope::testing
