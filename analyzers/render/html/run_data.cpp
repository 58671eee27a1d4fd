#include "analyzers/render/html/page_data.h"
#include "analyzers/report/headline.h"
#include "analyzers/report/phrases.h"
#include "analyzers/report/remarks.h"
#include "analyzers/report/words/facts.h"
#include "analyzers/report/words/quantities.h"

namespace gapscope::html {
namespace {

// In collectives, where it passes for work. The warm-up has none.
Ns waiting_of(const Report& report) {
  Ns waited = 0;
  for (size_t i = 0; i < report.devices.size(); ++i) waited += waits_of(report, i).waited_ns;
  if (const Observation* straggler = straggler_of(report)) waited = straggler->cost_ns;
  return std::max<Ns>(0, std::min(waited, report.steady_span_ns() - report.steady_idle_ns()));
}

// Like the findings' percentages, they leave the warm-up out.
Value tiles_of(const Report& report, const Period& steady) {
  Value tiles = Value::array();
  if (steady.span_ns == 0) return tiles;
  const auto add = [&](const std::string& label, const std::string& value, const std::string& note) {
    tiles.push_back({{"label", label}, {"value", value}, {"note", note}});
  };
  const auto add_share = [&](const std::string& label, Ns time) {
    add(label, percent_text(share_of(time, steady.span_ns)),
        duration_text(time) + " of " + duration_text(steady.span_ns));
  };
  if (const Observation* late = straggler_of(report); late != nullptr && late->headline && !report.is_hung())
    add_share("Waiting for a late rank", waiting_of(report));
  const DeviceSummary& first = report.devices.front();
  add_share(first.absent           ? "Main thread held up"
            : report.has_warm_up() ? "GPU idle after warm-up"
                                   : "GPU idle",
            steady.idle_ns);
  Ns longest = 0;
  int64_t gaps = 0;
  for (const DeviceSummary& device : report.devices) {
    longest = std::max(longest, device.after_warm_up().longest_gap_ns);
    gaps += device.gap_count;
  }
  if (longest > 0 && !report.estimated)
    add("Longest gap", duration_text(longest),
        report.has_warm_up() ? "after warm-up" : "of " + count_text(gaps, "gap"));
  if (first.steps && first.profile.median_ns > 0)
    add("Median step", duration_text(first.profile.median_ns, 2), "of " + count_text(first.steps->count, "step"));
  return tiles;
}

// The findings that a period lists have cards, which give their parts of it.
Value period_data(const Period& period, Ns waiting) {
  return {{"time", duration_text(period.span_ns)},
          {"busy", cost_data(period.span_ns - period.idle_ns - waiting, period.span_ns)},
          {"waiting", cost_data(waiting, period.span_ns)},
          {"idle", cost_data(period.idle_ns, period.span_ns)},
          {"smaller", cost_data(period.smaller_ns, period.span_ns)},
          {"smallerCount", period.smaller.size()}};
}

Value places_data(const PlaceList& list) {
  const auto place_data = [](const Place& place) -> Value {
    return {{"who", shown(occupants_text(place), 120)},
            {"doing", shown(doing_text(place.example), 300)},
            {"code", code_data(place.example)}};
  };
  return {{"heading", list.heading},
          {"count", list.places->size()},
          {"places", first_of(*list.places, kMostCards, place_data)}};
}

Value remarks_of(const Report& report) {
  std::vector<std::string> remarks{totals_only_text(report), uncounted_ends_text(report)};
  if (!report.devices.empty()) {
    remarks.insert(remarks.begin(), phases_text(report.devices.front()));
    remarks.push_back(steps_text(report.devices.front()));
  }
  std::erase(remarks, "");
  return shown_list(remarks);
}

}  // namespace

Value run_data(const Report& report, const std::string& label) {
  const Listing listing = listing_of(report);
  const Verdict verdict = verdict_sentences(report);
  return {{"label", shown(label, 120)},
          {"source", shown(report.source, 120)},
          {"verdict", shown(report.verdict, 20)},
          {"figures", shown(headline_figures(report))},
          {"warmUpText", verdict.warm_up},
          {"headline", shown(verdict.main)},
          {"ending", shown(verdict.ending)},
          {"warnings", shown_list(report.warnings)},
          {"tiles", tiles_of(report, listing.steady)},
          {"steady", period_data(listing.steady, waiting_of(report))},
          {"warmUp", report.has_warm_up() ? period_data(listing.warm_up, 0) : Value()},
          {"remarks", remarks_of(report)},
          {"findings", finding_cards(report, listing)},
          {"observations", observation_cards(report)},
          {"places", first_of(place_lists(report, false), kMostCards, places_data)},
          {"missing", first_of(report.missing_evidence, kMostCards,
                               [](const MissingEvidence& missing) -> Value {
                                 return {{"what", shown(missing.what)}, {"command", shown(missing.command)}};
                               })},
          {"machine", first_of(report.machine, kMostRows, [](const auto& fact) {
             return Value::array({shown(fact_title(fact.first), 60), shown(fact_text(fact.first, fact.second), 120)});
           })}};
}

}  // namespace gapscope::html
