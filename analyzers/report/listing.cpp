#include "analyzers/report/listing.h"

#include <fmt/core.h>

#include <set>

#include "analyzers/report/phrases.h"

namespace gapscope {
namespace {

constexpr size_t kDetailedFindings = 3;
constexpr size_t kListedFindings = 6;
constexpr size_t kListedOfWarmUp = 3;

// What may tell a finding from another of the same title, best first.
std::vector<std::string> marks_of(const Finding& finding) {
  if (!finding.culprit) return {};
  const Actor& culprit = *finding.culprit;
  return {location_text(culprit.location), thread_text(culprit), culprit.call, culprit.function};
}

// The first finding of a title keeps it, and the others add what sets them apart.
std::vector<std::string> distinct_titles(const Report& report, const std::vector<size_t>& order) {
  struct Namesakes {
    int count = 0;
    std::set<std::string> marks{""};
  };
  std::map<std::string, Namesakes> seen;
  std::vector<std::string> titles(report.findings.size());
  for (const size_t i : order) {
    titles[i] = title_of_finding(report.findings[i]);
    Namesakes& namesakes = seen[titles[i]];
    const std::vector<std::string> marks = marks_of(report.findings[i]);
    const auto fresh = std::ranges::find_if(marks, [&](const auto& mark) { return !namesakes.marks.contains(mark); });
    if (++namesakes.count > 1)
      titles[i] += fresh != marks.end() ? ": " + *fresh : fmt::format(" ({})", namesakes.count);
    namesakes.marks.insert(marks.begin(), marks.end());
  }
  return titles;
}

}  // namespace

Listing listing_of(const Report& report, bool everything) {
  const std::vector<size_t> order = reading_order(report);
  Listing listing{{report.steady_span_ns(), report.steady_idle_ns()},
                  {report.span_ns() - report.steady_span_ns(), report.idle_ns() - report.steady_idle_ns()},
                  distinct_titles(report, order)};
  for (const size_t i : order) {
    const Finding& finding = report.findings[i];
    Period& period = finding.warm_up ? listing.warm_up : listing.steady;
    const bool in_full = everything || (period.listed.size() < kDetailedFindings && is_worth_detail(finding, report));
    const bool has_room = period.listed.size() < (finding.warm_up ? kListedOfWarmUp : kListedFindings);
    if (in_full || (has_room && finding.lost_ns * 100 >= period.idle_ns)) {
      period.listed.push_back({i, period.listed.size() + 1, in_full});
    } else {
      period.smaller.push_back(i);
      period.smaller_ns += finding.lost_ns;
    }
  }
  for (Period::Entry& entry : listing.warm_up.listed) entry.number += listing.steady.listed.size();
  return listing;
}

std::string badge_text(const Finding& finding) {
  return finding.normal ? "normal" : finding.once ? "happens once" : "confidence " + finding.confidence;
}

const ListedGap* worst_gap_of(const Report& report, const Finding& finding) {
  if (!finding.worst_stall) return nullptr;
  const WorstStall& worst = *finding.worst_stall;
  auto gap = std::ranges::lower_bound(report.gaps, worst.gap_start_ns, {}, &ListedGap::start_ns);
  for (; gap != report.gaps.end() && gap->start_ns == worst.gap_start_ns; ++gap) {
    if (gap->device == worst.device) return &*gap;
  }
  return nullptr;
}

}  // namespace gapscope
