#include "analyzers/report/headline.h"

#include <fmt/core.h>

#include "analyzers/report/phrases.h"
#include "analyzers/report/rank_phrases.h"
#include "analyzers/report/words/quantities.h"

namespace gapscope {
namespace {

// With two ranks, the waiting is about as long as the stall behind it. A fault of twice that is the larger news.
const Observation* leading_straggler(const Report& report, const std::vector<const Finding*>& faults) {
  const Observation* straggler = straggler_of(report);
  if (straggler == nullptr || !straggler->headline) return nullptr;
  return faults.empty() || faults[0]->lost_ns / 2 <= straggler->cost_ns ? straggler : nullptr;
}

// A flight recorder that met no gap as long as its threshold.
bool has_only_totals(const Report& report) { return report.span_ns() == 0 && report.devices.front().summarised_ns > 0; }

// For a report with no `standstill`. No work ends such a stretch, so it is no gap, but it is too long for an exit.
std::optional<Ns> long_tail(const Report& report) {
  const DeviceSummary& last = *std::ranges::min_element(report.devices, {}, &DeviceSummary::tail_ns);
  if (last.tail_ns < std::clamp(last.span_ns + last.summarised_ns, kSecond, 10 * kSecond)) return std::nullopt;
  return last.tail_ns;
}

std::string verdict_with_no_stalls(const Report& report, bool has_faults) {
  if (report.span_ns() < kMs) return "That is too little GPU work to judge.";
  const bool costly = std::any_of(report.observations.begin(), report.observations.end(),
                                  [](const Observation& observation) { return observation.headline; });
  if (costly || has_faults) return "No stalls, but there are other costs.";
  return report.has_warm_up() ? "The loop is healthy." : "No stalls: this is healthy.";
}

std::string verdict_on_faults(const Report& report, const std::vector<const Finding*>& faults) {
  if (faults.empty()) {
    Ns unusual = 0;
    for (const Finding& finding : report.findings) unusual += finding.normal || finding.warm_up ? 0 : finding.lost_ns;
    return unusual * 2 > report.steady_idle_ns()
               ? "It comes from many small causes; --all lists them."
               : "A healthy GPU idles less than 2%, but most of this is ordinary overhead.";
  }
  const Finding& first = *faults[0];
  const auto most = [&](Ns lost) { return lost * 2 > report.steady_idle_ns(); };
  if (first.is(Cause::kUnknown))
    return "The trace does not show the main cause. The end of this report says what to record.";
  const auto cause = cause_named(first.cause);
  if (cause && !definition_of(*cause).headline.empty() && most(first.lost_ns))
    return std::string(definition_of(*cause).headline);
  if (first.once && most(first.lost_ns)) return "Most of it happens once, and matters only to short runs.";
  if (is_real_idle(first) && most(first.lost_ns))
    return "Most of it is real idle time: the GPU had no input to work on.";
  if (first.confidence == "low") return "The evidence is thin, so the causes below are only leads.";
  const bool second_matters = faults.size() > 1 && faults[1]->lost_ns * 4 >= first.lost_ns;
  if (!second_matters) return most(first.lost_ns) ? "One cause accounts for most of it." : "One cause stands out.";
  return most(first.lost_ns + faults[1]->lost_ns) ? "Two causes account for most of it." : "It has several causes.";
}

std::string warm_up_text(const Report& report) {
  if (!report.has_warm_up()) return "";
  return fmt::format("{} of that is warm-up. In the {} after the warm-up, the idle time is {} ({}).",
                     duration_text(report.idle_ns() - report.steady_idle_ns()), duration_text(report.steady_span_ns()),
                     duration_text(report.steady_idle_ns()),
                     percent_text(share_of(report.steady_idle_ns(), report.steady_span_ns())));
}

std::string verdict_on_gaps(const Report& report) {
  if (has_only_totals(report))
    return "No gap was long enough to be kept. To keep more, give --flight-recorder a shorter time.";
  std::vector<const Finding*> faults;
  for (const Finding& finding : report.findings) {
    if (is_worth_detail(finding, report)) faults.push_back(&finding);
  }
  if (const Observation* straggler = leading_straggler(report, faults))
    return straggler->title + ". Their GPUs look busy while they wait.";
  return report.stalls_after_warm_up() ? verdict_on_faults(report, faults)
                                       : verdict_with_no_stalls(report, !faults.empty());
}

}  // namespace

std::string headline_figures(const Report& report) {
  if (report.devices.empty()) return "No GPU work in this trace.";
  const DeviceSummary& first = report.devices.front();
  Ns span_ns = report.span_ns();
  Ns idle_ns = report.idle_ns();
  if (has_only_totals(report)) {
    for (const DeviceSummary& device : report.devices) {
      span_ns += device.summarised_ns;
      idle_ns += device.summarised_idle_ns;
    }
  }
  if (first.absent)
    return fmt::format("No GPU is in use; the main thread was followed for {}.", duration_text(first.span_ns));
  const std::string idle = fmt::format("idle {}{} ({})", report.estimated ? "an estimated " : "",
                                       duration_text(idle_ns), percent_text(share_of(idle_ns, span_ns)));
  if (report.devices.size() > 1) {
    return fmt::format("{}, {} in total: {}.", count_text(std::ssize(report.devices), device_noun(report)),
                       duration_text(span_ns), idle);
  }
  return fmt::format("{}, {}: GPU {}.", first.name.empty() ? fmt::format("Device {}", first.id) : first.name,
                     duration_text(span_ns), idle);
}

Verdict verdict_sentences(const Report& report) {
  if (report.is_hung()) return {"", "Hung.", report.standstill.value_or(StandstillSummary{}).seen};
  if (report.devices.empty()) return {};
  if (report.standstill && report.estimated) return {"", report.standstill->seen};
  Verdict verdict{warm_up_text(report), verdict_on_gaps(report)};
  if (report.standstill) {
    verdict.ending = report.standstill->seen;
  } else if (const auto tail = long_tail(report)) {
    verdict.ending = fmt::format("The trace ends with {} in which there is no GPU work.", duration_text(*tail));
  }
  if (!verdict.ending.empty() && !report.stalls_after_warm_up()) verdict.main = "No stalls until the last GPU work.";
  return verdict;
}

std::string headline_verdict(const Report& report) {
  const Verdict verdict = verdict_sentences(report);
  std::string text;
  for (const std::string& sentence : {verdict.warm_up, verdict.main, verdict.ending})
    text += (text.empty() || sentence.empty() ? "" : " ") + sentence;
  return text;
}

}  // namespace gapscope
