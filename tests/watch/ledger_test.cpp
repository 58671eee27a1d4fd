#include "analyzers/watch/ledger.h"

#include <catch2/catch.hpp>
#include <fstream>
#include <set>
#include <sstream>

#include "analyzers/watch/archive.h"
#include "analyzers/watch/metrics.h"
#include "tests/support/scratch.h"

namespace gapscope {
namespace {

Report second_that_loses(Ns lost, Cause cause = Cause::kHostCompute) {
  Report report;
  report.devices.push_back({.span_ns = kSecond, .idle_ns = lost, .steps = StepSummary{.median_ns = 10 * kMs}});
  report.findings.push_back(
      {.cause = std::string(id_of(cause)), .lost_ns = lost, .gap_count = 9, .culprit = Actor{.location = "a.py:1"}});
  return report;
}

TEST_CASE("a finding is news once, and again when it has doubled") {
  Ledger ledger;
  std::vector<bool> is_news;
  for (const Ns lost : {50, 200, 300, 450})
    is_news.push_back(ledger.add_burst(second_that_loses(lost * kMs), 1000, {}).has_value());
  CHECK(is_news == std::vector{false, true, false, true});
  CHECK_FALSE(ledger.add_burst(second_that_loses(900 * kMs, Cause::kInputWait), 1000, {}));
}

TEST_CASE("a burst's shares and step carry over to the time after it") {
  Ledger ledger;
  ledger.add_burst(second_that_loses(200 * kMs), 1000, {});
  for (int second = 0; second < 100; ++second) ledger.add_time(kSecond, 500, 0.75);
  ledger.add_resumption(3 * kSecond, nullptr);
  const WatchTotals& totals = ledger.totals();
  CHECK(totals.lost.at("host_compute") == 20 * kSecond);
  CHECK(totals.lost.at("unknown") == 3 * kSecond);
  CHECK(static_cast<double>(totals.step.value_or(0)) == Approx(20 * kMs).epsilon(0.01));
  CHECK(totals.idle_share == 0.25);
}

TEST_CASE("a program's name stays text in the metrics") {
  std::ostringstream text;
  write_metrics({}, true, {{"program", "a\"} 1\nb"}}, text);
  CHECK_THAT(text.str(), Catch::Contains("gapscope_hung{program=\"a\\\"} 1") && !Catch::Contains("\nb"));
}

TEST_CASE("the archive drops its own oldest files, and no others") {
  const testing::Scratch scratch;
  const std::filesystem::path other = scratch.path("other.gapscope");
  std::ofstream(other) << std::string(400, 'x');
  Archive archive(other.parent_path(), 1000);
  for (const char* name : {"a", "b", "c"}) archive.keep(name, std::string(100, 'y'), other);
  std::set<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(other.parent_path()))
    names.insert(entry.path().filename());
  CHECK(names == std::set<std::string>{"b.gapscope", "b.json", "c.gapscope", "c.json", "other.gapscope"});
}

}  // namespace
}  // namespace gapscope
