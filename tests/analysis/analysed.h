#pragma once

#include <catch2/catch.hpp>

#include "analyzers/diagnose/pipeline/analyze.h"
#include "tests/support/stage.h"

namespace gapscope::testing {

// Every report must account for all its idle time.
inline Report analysed(Stage& stage, const AnalysisOptions& options = {}) {
  Report report = analyze(std::move(stage).finish(), options);
  Ns lost = 0;
  for (const Finding& finding : report.findings) lost += finding.lost_ns;
  REQUIRE(lost == report.idle_ns());
  return report;
}

inline Finding top_finding(Stage& stage) { return analysed(stage).findings.at(0); }

inline Ns lost_to(const Report& report, const std::string& cause) {
  Ns lost = 0;
  for (const Finding& finding : report.findings) lost += finding.cause == cause ? finding.lost_ns : 0;
  return lost;
}

constexpr Ns kStall = 20 * kMs;
// From a holder's letting go to the waiter's return.
constexpr Ns kWakeUp = 80 * kUs;

}  // namespace gapscope::testing
