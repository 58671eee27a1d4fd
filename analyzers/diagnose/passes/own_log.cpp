// Renames the slices that the trace leaves vague, and that an event in the log or a marker explains.

#include <utility>

#include "analyzers/diagnose/index/scales.h"
#include "analyzers/diagnose/passes/rules.h"

namespace gapscope {
namespace {

using Event = LoggedEvents::Event;

// An event elsewhere explains a gap with some confidence if its kind ends one this often.
constexpr int kReliableCount = 3;
constexpr double kReliableShare = 2.0 / 3;
// What is left of a slice within the log's own precision goes with the event, up to this share of that event.
constexpr double kWidestMargin = 0.25;

std::optional<Slice> explained(const Slice& slice, const LoggedEvents::Series& series, const Event& event,
                               const Interval& gap) {
  const bool agrees = series.cause == slice.cause && slice.confidence != Confidence::kHigh;
  // Nothing on the host explains work that was queued in time.
  const bool is_vague = may_rename(Renamer::kLog, slice.cause) && slice.basis != Basis::kLateStart;
  if (!is_vague && !agrees) return std::nullopt;
  const bool own_thread = slice.chain.last().thread == series.thread;
  const bool linked = own_thread || (agrees && series.holds_all_threads());
  // A name is only a hint, and a long phase of the program says nothing about one gap within it.
  const bool names_cause = series.cause_is_stated || (series.cause && slice.confidence != Confidence::kHigh &&
                                                      event.end <= gap.end + LoggedEvents::slack_for(gap));
  if (!names_cause && slice.cause != Cause::kUnknown) return std::nullopt;
  if (!linked && !series.holds_all_threads() && slice.confidence == Confidence::kHigh) return std::nullopt;

  Slice renamed{slice, names_cause ? *series.cause : slice.cause, linked ? Basis::kLogged : Basis::kCorrelated};
  const bool reliable = series.holds_all_threads() ||
                        (series.lined_up >= kReliableCount && series.lined_up >= kReliableShare * series.count);
  if (linked && names_cause) {
    renamed.confidence = series.cause_is_stated ? Confidence::kHigh : Confidence::kMedium;
  } else {
    renamed.confidence = reliable && names_cause ? Confidence::kMedium : Confidence::kLow;
  }
  for (const Hop& hop : slice.chain.hops()) {
    if (hop.thread == series.thread) break;
    if (!renamed.chain.full()) renamed.chain = renamed.chain.then(hop);
  }
  renamed.chain = renamed.chain.then({series.thread, series.name});
  if (own_thread) renamed.link = slice.link;
  return renamed;
}

}  // namespace

void own_log(const IndexedTrace& index, const GapSite& site, std::vector<Slice>& slices) {
  const LoggedEvents& log = index.events;
  const Interval& gap = site.gap;
  if (log.series().empty() || gap.length() < LoggedEvents::kShortestTold) return;
  const Event* coincidence = log.best_coincidence(gap);
  const auto keep = [&](Slice slice, const Interval& part) {
    static_cast<Interval&>(slice) = part;
    if (!part.empty()) slices.push_back(slice);
  };
  // Cuts the slice at the events' ends.
  const auto apply = [&](const Slice& slice, const Interval& part, const std::vector<Event>& events, auto otherwise) {
    Ns reached = part.start;
    for (const Event& event : overlapping(events, {part.start - kWakeLatency, part.end + kWakeLatency})) {
      const auto renamed = overlap(event, gap) > 0 ? explained(slice, log.series_of(event), event, gap) : std::nullopt;
      const Ns margin = std::min<Ns>(kWakeLatency, kWidestMargin * overlap(event, gap));
      const Interval inside = intersect({event.start - margin, event.end + margin}, {reached, part.end});
      if (!renamed || inside.empty()) continue;
      otherwise(Interval{reached, inside.start});
      keep(*renamed, inside);
      reached = inside.end;
    }
    otherwise(Interval{reached, part.end});
  };
  const auto has_cause = [&](const Event& event) { return log.series_of(event).cause.has_value(); };
  for (const Slice& slice : std::exchange(slices, {})) {
    const std::vector<Event>& own = log.on_thread(slice.chain.last().thread);
    const auto by_coincidence = [&](const Interval& part) {
      const auto renamed =
          coincidence != nullptr ? explained(slice, log.series_of(*coincidence), *coincidence, gap) : std::nullopt;
      keep(renamed.value_or(slice), part);
    };
    // An event of the thread's own that names no cause must not hide one elsewhere that does.
    const bool elsewhere =
        coincidence != nullptr && has_cause(*coincidence) && std::ranges::none_of(overlapping(own, slice), has_cause);
    apply(slice, slice, log.holding_all(),
          [&](const Interval& part) { elsewhere ? by_coincidence(part) : apply(slice, part, own, by_coincidence); });
  }
}

}  // namespace gapscope
