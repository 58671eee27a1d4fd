#include "analyzers/diagnose/ranks/standstill.h"

#include <fmt/core.h>

#include <set>

#include "analyzers/report/phrases.h"
#include "analyzers/report/words/quantities.h"

namespace gapscope::ranks {
namespace {

bool in_collective(const Place& place) { return place.state == "collective"; }

std::string are_text(const std::vector<int64_t>& ranks, const char* one, const char* several) {
  return ranks_text(ranks) + " " + (ranks.size() == 1 ? one : several);
}

std::vector<int64_t> ranks_not_seen(const Report& merged) {
  constexpr int64_t kLargestWorld = 1 << 20;
  std::set<int64_t> seen;
  for (const Place& place : merged.standstill->ranks) seen.insert(place.ranks.begin(), place.ranks.end());
  std::vector<int64_t> missing;
  for (int64_t rank = 0; rank < std::min(merged.world_size.value_or(0), kLargestWorld); ++rank) {
    if (!seen.contains(rank)) missing.push_back(rank);
  }
  return missing;
}

// A rank that is elsewhere, or else one that is in another collective than most.
const Place* odd_place(const std::vector<Place>& places) {
  const auto elsewhere = std::ranges::find_if_not(places, in_collective);
  return elsewhere != places.end() ? &*elsewhere : places.size() > 1 ? &places.back() : nullptr;
}

void point_at_odd_ranks(Report& merged, Finding& finding) {
  const std::vector<Place>& places = merged.standstill->ranks;
  const Place& waiting = *std::ranges::find_if(places, in_collective);
  const Place* odd = odd_place(places);
  const std::vector<int64_t> missing = ranks_not_seen(merged);
  const std::string wait = "In a collective, " + are_text(waiting.ranks, "waits", "wait");
  const Topic& topic = topic_of(Cause::kCollectiveWait);
  finding.chain = {waiting.example};
  finding.confidence = name_of(odd != nullptr && !in_collective(*odd) ? Confidence::kHigh : Confidence::kMedium);
  if (odd != nullptr) {
    finding.chain.push_back(odd->example);
    finding.title = topic.title;
    finding.fix = topic.fix;
    merged.standstill->seen = fmt::format("{}, while {} {}.", wait, are_text(odd->ranks, "is", "are"),
                                          in_collective(*odd) ? "in another" : "elsewhere");
    finding.evidence = {fmt::format("On rank {}, {}.", odd->ranks.front(), actor_text(odd->example))};
  } else if (!missing.empty()) {
    finding.title = topic.title;
    finding.fix =
        "Check that those ranks are still running, and that their nodes were inspected. If a rank has died, look in "
        "its log.";
    merged.standstill->seen = fmt::format("{}, and {} in none of the reports.", wait, are_text(missing, "is", "are"));
  } else {
    finding.title = "A collective never finishes";
    finding.fix = "Check that all ranks pass the same sizes, and run with NCCL_DEBUG=INFO to see network errors.";
    merged.standstill->seen = wait + ", and no rank is missing.";
  }
  finding.culprit = finding.chain.back();
  finding.lines.clear();
  finding.stacks.clear();
}

}  // namespace

void merge_standstills(const std::vector<Report>& reports, Report& merged) {
  const auto hung = std::ranges::find_if(reports, &Report::is_hung);
  if (hung == reports.end() || !hung->standstill) return;
  merged.standstill = {hung->standstill->length_ns, hung->standstill->seen};
  std::vector<Place>& places = merged.standstill->ranks;
  bool some_work = false;
  for (const Report& report : reports) {
    some_work = some_work || (!report.standstill && !report.devices.empty());
    for (const Place& place : report.standstill ? report.standstill->ranks : std::vector<Place>()) {
      if (!place.ranks.empty()) fold_into(places, place);
      some_work = some_work || place.state == "working";
    }
  }
  std::ranges::stable_sort(places, std::greater(), &Place::count);
  merged.verdict = "hung";
  const auto first = std::ranges::find_if(
      merged.findings, [](const Finding& one) { return one.hang && one.is(Cause::kCollectiveWait); });
  if (first == merged.findings.end() || std::ranges::none_of(places, in_collective)) return;
  if (odd_place(places) != nullptr || !some_work) point_at_odd_ranks(merged, *first);
  if (!some_work) return;
  // They wait for a rank that evaluates, say.
  merged.verdict = "stalled";
  merged.standstill->seen =
      "This does not look like a hang: some ranks are waiting in a collective, but others are still working.";
  for (Finding& finding : merged.findings) finding.hang = false;
}

}  // namespace gapscope::ranks
