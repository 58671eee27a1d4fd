#include "analyzers/causes/cause.h"
#include "analyzers/render/html/page_data.h"
#include "analyzers/report/headline.h"
#include "analyzers/report/phrases.h"
#include "analyzers/report/rank_phrases.h"
#include "analyzers/report/words/facts.h"
#include "analyzers/report/words/quantities.h"

namespace gapscope::html {
namespace {

constexpr size_t kMostRows = 60;
constexpr size_t kMostHops = 8;

Value cost_data(Ns time, const Report& report) {
  const double share = share_of(time, report.span_ns());
  return {{"time", duration_text(time)}, {"percent", percent_text(share)}, {"share", share}};
}

Value tiles_of(const Report& report) {
  Value tiles = Value::array();
  if (report.devices.empty()) return tiles;
  const auto add = [&](const char* label, const std::string& value, const std::string& note) {
    tiles.push_back({{"label", label}, {"value", value}, {"note", shown(note, 60)}});
  };
  Ns longest = 0;
  Ns summarised = 0;
  int64_t gaps = 0;
  for (const DeviceSummary& device : report.devices) {
    longest = std::max(longest, device.longest_gap_ns);
    gaps += device.gap_count;
    summarised += device.summarised_ns;
  }
  add("GPU idle", percent_text(share_of(report.idle_ns(), report.span_ns())),
      duration_text(report.idle_ns()) + " of " + duration_text(report.span_ns()));
  if (gaps > 0) add("Longest gap", duration_text(longest), "of " + count_text(gaps, "gap"));
  const DeviceSummary& first = report.devices.front();
  if (first.profile.steps > 0) {
    add("Median step", duration_text(first.profile.median_ns),
        count_text(first.profile.steps, "step") + ", worst " + duration_text(first.profile.worst_ns));
  }
  if (first.startup_ns >= kMs) add("Start-up", duration_text(first.startup_ns), "not counted");
  if (first.warm_up)
    add("Warm-up", duration_text(first.warm_up->span_ns), duration_text(first.warm_up->idle_ns) + " of it idle");
  if (first.tail_ns >= kMs) add("After the last work", duration_text(first.tail_ns), "not counted");
  if (summarised > 0) add("Kept as totals", duration_text(summarised), "not counted");
  return tiles;
}

Value finding_data(const Finding& finding, const Report& report) {
  std::vector<std::string> ruled_out;
  for (const Alternative& other : finding.alternatives) ruled_out.push_back(other.why_not);
  const auto cause = cause_named(finding.cause);
  const bool rhythmic = finding.cadence && !finding.cadence->tick_ns && finding.cadence->every_steps != 1;
  return {{"title", shown(title_of_finding(finding), 100)},
          {"cause", shown(finding.cause, 40)},
          {"cost", cost_data(finding.lost_ns, report)},
          {"badge", finding.normal ? "normal" : "confidence " + shown(finding.confidence, 20)},
          {"open", is_worth_detail(finding, report)},
          {"summary", shown(rhythm_text(finding))},
          {"rhythmic", rhythmic},
          {"chain", chain_data(finding.chain)},
          {"code", code_data(finding.culprit, finding.lines)},
          {"evidence", shown_list(finding.evidence)},
          {"ruledOut", shown_list(ruled_out)},
          {"fix", shown(finding.fix)},
          {"gain", expected_gain_text(finding)},
          {"meaning", cause ? topic_of(*cause).meaning : ""}};
}

Value observation_data(const Observation& observation) {
  return {{"title", shown(observation.title, 100)},
          {"cause", shown(observation.kind, 40)},
          {"badge", "not idle time"},
          {"open", observation.headline},
          {"summary", shown(observation.summary)},
          {"chain", Value::array()},
          {"code", code_data(observation.culprit)},
          {"evidence", shown_list(observation.evidence)},
          {"ruledOut", Value::array()},
          {"fix", shown(observation.fix)},
          {"gain", observation.expected_gain ? gain_text(*observation.expected_gain) : ""},
          {"meaning", ""}};
}

// The first `most` items, each as `describe` has it.
template <typename Items, typename Describe>
Value first_of(const Items& items, size_t most, const Describe& describe) {
  Value list = Value::array();
  for (auto item = items.begin(); item != items.end() && list.size() < most; ++item) list.push_back(describe(*item));
  return list;
}

}  // namespace

Value chain_data(const std::vector<Actor>& chain) {
  return first_of(chain, kMostHops, [](const Actor& hop) -> Value {
    return {{"thread", shown(thread_text(hop))}, {"doing", shown(doing_text(hop), 300)}};
  });
}

Value code_data(const std::optional<Actor>& culprit, const std::vector<LineShare>& lines) {
  const auto line_data = [](const LineShare& line) -> Value {
    return {{"place", shown(location_text(line.location), 100)},
            {"text", shown(line.source.empty() ? "in " + line.function : line.source, 200)},
            {"share", line.share > 0 ? percent_text(line.share) : ""}};
  };
  return {{"lines", first_of(lines_to_quote(culprit, lines), kMostHops, line_data)},
          {"stack", first_of(culprit.value_or(Actor{}).stack, kMostRows,
                             [](const StackFrame& frame) { return shown(frame_text(frame), 160); })}};
}

Value run_data(const Report& report, const std::string& label) {
  Ns rest = 0;
  for (size_t i = kMostFindings; i < report.findings.size(); ++i) rest += report.findings[i].lost_ns;
  const auto left_out = std::ssize(report.findings) - static_cast<int64_t>(kMostFindings);
  return {{"label", shown(label, 120)},
          {"source", shown(report.source, 120)},
          {"verdict", shown(report.verdict, 20)},
          {"figures", shown(headline_figures(report))},
          {"headline", headline_verdict(report)},
          {"warnings", shown_list(report.warnings)},
          {"tiles", tiles_of(report)},
          {"ranks", shown_list(rank_lines(report, true), kMostRows)},
          {"busy", cost_data(report.span_ns() - report.idle_ns(), report)},
          {"rest", left_out > 0
                       ? Value{{"title", count_text(left_out, "smaller finding")}, {"cost", cost_data(rest, report)}}
                       : Value()},
          {"findings",
           first_of(report.findings, kMostFindings, [&](const Finding& one) { return finding_data(one, report); })},
          {"observations", first_of(report.observations, kMostFindings, observation_data)},
          {"missing", first_of(report.missing_evidence, kMostFindings,
                               [](const MissingEvidence& missing) -> Value {
                                 return {{"what", shown(missing.what)}, {"command", shown(missing.command)}};
                               })},
          {"machine", first_of(report.machine, kMostRows, [](const auto& fact) {
             return Value::array({shown(fact_title(fact.first), 60), shown(fact_text(fact.first, fact.second), 120)});
           })}};
}

}  // namespace gapscope::html
