#include <fmt/core.h>

#include "analyzers/causes/cause.h"
#include "analyzers/render/html/page_data.h"
#include "analyzers/report/folded_stack.h"
#include "analyzers/report/phrases.h"
#include "analyzers/report/words/quantities.h"

namespace gapscope::html {
namespace {

constexpr size_t kMostHops = 8;
constexpr size_t kMostFlameFrames = 16;
constexpr double kGainWorthOpening = 0.05;

Value worst_data(const Finding& finding) {
  if (!finding.worst_stall) return {};
  const WorstStall& worst = *finding.worst_stall;
  // To the digit as the card's summary has it.
  const std::string time = duration_text(finding.stalls.worst_ns, finding.stalls.count == 1 && !finding.hang ? 3 : 2);
  return {{"device", worst.device},
          {"start", worst.start_ns},
          {"end", worst.end_ns},
          {"gapCount", worst.gap_count},
          {"gapStart", worst.gap_start_ns},
          {"gapEnd", worst.gap_end_ns},
          {"ns", finding.stalls.worst_ns},
          {"time", time}};
}

// Outermost first, as a flame graph is built.
Value flame_data(const Finding& finding) {
  const auto frame_data = [&](const StackFrame& frame) -> Value {
    const std::string location = fmt::format("{}:{}", frame.file, frame.line.value_or(0));
    const auto line = std::ranges::find(finding.lines, location, &LineShare::location);
    return {{"label", shown(frame_text(frame), 100)},
            {"source", line != finding.lines.end() ? shown(line->source, 200) : ""}};
  };
  return first_of(finding.stacks, kMostFlameFrames, [&](const StackShare& stack) -> Value {
    const std::vector<StackFrame> frames(stack.frames.rbegin(), stack.frames.rend());
    return {{"frames", first_of(frames, kMostFlameFrames, frame_data)},
            {"callee", shown(stack.callee, 60)},
            {"share", stack.share}};
  });
}

// The ranks that stand where this thread does; or its process, if the chain has several.
std::string whereabouts_text(const Actor& hop, const Finding& finding, const Report& report) {
  if (report.standstill) {
    for (const Place& place : report.standstill->ranks) {
      const Actor& one = place.example;
      if (!place.ranks.empty() && one.pid == hop.pid && one.tid == hop.tid && one.location == hop.location)
        return ranks_text(place.ranks);
    }
  }
  const bool one_process = std::ranges::count(finding.chain, hop.pid, &Actor::pid) == std::ssize(finding.chain);
  return one_process ? "" : fmt::format("process {}", hop.pid);
}

Value hang_data(const Finding& finding, const Report& report) {
  if (!finding.hang) return {};
  const auto stop_data = [&](const Actor& hop) -> Value {
    return {{"thread", shown(thread_text(hop))},
            {"where", whereabouts_text(hop, finding, report)},
            {"doing", shown(doing_text(hop), 300)},
            {"code", code_data(hop)}};
  };
  return {{"gpu", finding.is(Cause::kCollectiveWait) ? "waits in a collective" : "makes no progress"},
          {"stops", first_of(finding.chain, kMostCards, stop_data)},
          {"cycleStart", finding.cycle_start ? Value(*finding.cycle_start) : Value()}};
}

// The finding that makes the late rank late, or null.
const Finding* finding_behind_straggler(const Report& report) {
  const Observation* straggler = straggler_of(report);
  const auto* cause = straggler != nullptr ? find_fact<std::string>(straggler->figures, "cause") : nullptr;
  const auto found = std::ranges::find_if(
      report.findings, [&](const Finding& one) { return cause != nullptr && one.cause == *cause && !one.warm_up; });
  return found != report.findings.end() && !report.is_hung() ? &*found : nullptr;
}

// A number of 0 is that of a finding which the text report does not list.
Value finding_card(const Report& report, const Listing& listing, const Period::Entry& entry) {
  const Finding& finding = report.findings[entry.finding];
  std::vector<std::string> ruled_out;
  for (const Alternative& other : finding.alternatives) ruled_out.push_back(other.why_not);
  const auto cause = cause_named(finding.cause);
  const bool rhythmic = finding.cadence && !finding.cadence->tick_ns && finding.cadence->every_steps != 1;
  const bool makes_late = &finding == finding_behind_straggler(report);
  return {{"index", entry.finding},
          {"number", entry.number},
          {"title", shown(listing.titles[entry.finding], 140)},
          {"cause", shown(finding.cause, 40)},
          {"cost", cost_data(finding.lost_ns, listing.period_of(finding).span_ns)},
          {"badge", shown(badge_text(finding), 40)},
          {"open", entry.in_full || (makes_late && straggler_of(report)->headline)},
          {"normal", finding.normal},
          {"warmUp", finding.warm_up},
          {"makesLate", makes_late},
          {"summary", shown(rhythm_text(finding))},
          {"rhythmic", rhythmic},
          {"longGaps", finding.stalls.gap_count},
          {"worst", worst_data(finding)},
          {"hang", hang_data(finding, report)},
          {"chain", chain_data(finding.chain)},
          {"code", code_data(finding.culprit, finding.lines)},
          {"stacks", flame_data(finding)},
          {"evidence", shown_list(finding.evidence)},
          {"ruledOut", shown_list(ruled_out)},
          {"fix", shown(finding.fix)},
          {"gain", expected_gain_text(finding)},
          {"meaning", cause ? topic_of(*cause).meaning : ""}};
}

double largest_gain_of(const Report& report) {
  double largest = 0;
  for (const Finding& finding : report.findings) largest = std::max(largest, finding.expected_gain.value_or(0));
  for (const Observation& one : report.observations) largest = std::max(largest, one.expected_gain.value_or(0));
  return largest;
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
            {"share", line.share > 0 ? fmt::format("{:.0f}%", 100 * line.share) : ""}};
  };
  const auto row_data = [](const StackRow& row) { return Value::array({shown(row.text, 160), row.is_own}); };
  return {{"lines", first_of(lines_to_quote(culprit, lines), kMostHops, line_data)},
          {"stack", first_of(folded_stack(culprit.value_or(Actor{})), kMostRows, row_data)}};
}

Value finding_cards(const Report& report, const Listing& listing) {
  std::vector<Period::Entry> entries = listing.steady.listed;
  entries.insert(entries.end(), listing.warm_up.listed.begin(), listing.warm_up.listed.end());
  for (const Period* period : {&listing.steady, &listing.warm_up}) {
    for (const size_t finding : period->smaller) entries.push_back({finding});
  }
  return first_of(entries, kMostCards,
                  [&](const Period::Entry& entry) { return finding_card(report, listing, entry); });
}

// The largest gain of the run is never hidden in a closed card.
Value observation_cards(const Report& report) {
  const double gain_to_open = std::max(largest_gain_of(report), kGainWorthOpening);
  return first_of(report.observations, kMostCards, [&](const Observation& observation) -> Value {
    const bool is_straggler = &observation == straggler_of(report);
    const bool gains_most = observation.expected_gain.value_or(0) >= gain_to_open;
    return {{"title", shown(observation.title, 100)},
            {"cause", shown(observation.kind, 40)},
            {"badge", is_straggler ? "looks like work"
                      : gains_most ? "largest gain"
                                   : "not idle time"},
            {"leads", observation.headline && !report.is_hung()},
            {"open", !report.is_hung() && (observation.headline || is_straggler || gains_most)},
            {"time", observation.cost_ns > 0 ? duration_text(observation.cost_ns) : ""},
            {"summary", shown(observation.summary)},
            {"code", code_data(observation.culprit)},
            {"evidence", shown_list(observation.evidence)},
            {"fix", shown(observation.fix)},
            {"gain", observation.expected_gain ? gain_text(*observation.expected_gain) : ""}};
  });
}

}  // namespace gapscope::html
