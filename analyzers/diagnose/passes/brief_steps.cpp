// Gives the time that has no cause yet, and very small slices (crumbs), to the delay's main cause.

#include "analyzers/diagnose/blame/routine.h"
#include "analyzers/diagnose/index/scales.h"
#include "analyzers/diagnose/passes/rules.h"

namespace gapscope {
namespace {

// A cause accounts for the brief steps around it if it has this share of the delay.
constexpr double kDominantShare = 0.25;
// Beside such a cause, another with under this share of its time is a crumb.
constexpr double kCrumbShare = 0.02;

}  // namespace

void brief_steps(const IndexedTrace& index, const GapSite& site, std::vector<Slice>& slices) {
  const Interval& late = site.late;
  if (late.empty()) return;
  const auto on_host = [&](const Slice& slice) { return slice.start < late.end; };
  std::array<Ns, kCauseCount> totals{};
  for (const Slice& slice : slices) totals[static_cast<size_t>(slice.cause)] += on_host(slice) ? slice.length() : 0;
  const auto* const largest = std::max_element(totals.begin(), totals.end());
  const auto main_cause = static_cast<Cause>(largest - totals.begin());
  const bool dominant = *largest >= kDominantShare * late.length() &&
                        (*largest >= kNegligible || definition_of(main_cause).leads_however_short);

  Slice filler;
  if (dominant) {
    for (const Slice& slice : slices) {
      if (on_host(slice) && slice.cause == main_cause && slice.length() > filler.length()) filler = slice;
    }
    filler.unwoken = {};
  } else {
    name_routine_cause(index, site, filler);
  }
  const Ns crumb = dominant ? std::max<Ns>(kBrief, kCrumbShare * *largest) : kNegligible;
  std::erase_if(slices, [&](const Slice& slice) {
    return on_host(slice) && slice.cause != filler.cause && totals[static_cast<size_t>(slice.cause)] < crumb &&
           (dominant || !definition_of(slice.cause).counts_however_short);
  });

  std::ranges::sort(slices, {}, &Slice::start);
  Ns reached = late.start;
  const size_t named = std::ranges::count_if(slices, on_host);
  for (size_t i = 0; i <= named; ++i) {
    static_cast<Interval&>(filler) = {reached, i < named ? slices[i].start : late.end};
    if (i < named) reached = slices[i].end;
    if (!filler.empty()) slices.push_back(filler);
  }
  std::ranges::sort(slices, {}, &Slice::start);
}

}  // namespace gapscope
