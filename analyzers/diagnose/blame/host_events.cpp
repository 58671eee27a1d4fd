#include "analyzers/diagnose/blame/host_events.h"

#include <cctype>
#include <tuple>

#include "analyzers/diagnose/blame/range_index.h"
#include "analyzers/diagnose/blame/timeline.h"

namespace gapscope {
namespace {

// Logs count in milliseconds, so they cannot speak about much less.
constexpr Ns kShortestWeighed = kMs / 2;

// How far from a gap's end an event may end, and still be what ended the gap.
Ns slack_for(const Interval& gap) { return std::clamp(gap.length() / 10, 3 * kMs / 2, 20 * kMs); }

bool coincides(const Interval& event, const Interval& gap) {
  return std::abs(event.end - gap.end) <= slack_for(gap) && mostly_within(gap, event);
}

bool holds_all_threads(const HostEvents::Series& series) {
  return series.cause_is_stated && definition_of(*series.cause).holds_all_threads;
}

// These say how a thread spent the time, but not what for.
bool is_vague(const Slice& slice) { return may_rename(Renamer::kLog, slice.cause) && slice.basis != Basis::kLateStart; }

// "Flush #12" and "flush 13" are one kind of event.
std::string letters_of(std::string_view name) {
  constexpr std::string_view kFixedSpace = "\u00a0";
  std::string letters;
  for (const unsigned char c : name) {
    if (c >= 0x80 || std::isalpha(c) != 0) letters += static_cast<char>(std::tolower(c));
    if (letters.ends_with(kFixedSpace)) letters.resize(letters.size() - kFixedSpace.size());
  }
  return letters;
}

std::vector<Interval> long_holes(const Device& device) {
  std::vector<Interval> holes;
  Ns reached = device.work.front().end;
  for (const GpuWork& work : device.work) {
    if (work.start - reached >= kShortestWeighed) holes.push_back({reached, work.start});
    reached = std::max(reached, work.end);
  }
  return holes;
}

// Where events overlap, the one that began later keeps the time.
template <typename Event>
void keep_innermost(std::vector<Event>& events) {
  std::stable_sort(events.begin(), events.end(),
                   [](const Event& a, const Event& b) { return std::tie(a.start, b.end) < std::tie(b.start, a.end); });
  std::vector<Event> flat;
  std::vector<Event> open;
  Ns reached = -kForever;
  const auto advance_to = [&](Ns time) {
    for (; !open.empty(); open.pop_back()) {
      Event piece = open.back();
      static_cast<Interval&>(piece) = intersect(piece, {reached, time});
      if (!piece.empty()) reached = flat.emplace_back(piece).end;
      if (open.back().end > time) break;
    }
  };
  for (const Event& event : events) {
    advance_to(event.start);
    open.push_back(event);
  }
  advance_to(kForever);
  events = std::move(flat);
}

}  // namespace

HostEvents::HostEvents(const Trace& trace) {
  collect(trace);
  if (by_end_.empty()) return;
  count_coincidences(trace);
  for (const Event& event : by_end_) {
    Series& series = series_[event.series];
    series.times.push_back(event);
    by_thread_[series.thread].push_back(event);
    if (holds_all_threads(series)) holding_all_.push_back(event);
  }
  for (Series& series : series_) series.times = merged(std::move(series.times));
  for (auto& [thread, events] : by_thread_) keep_innermost(events);
  keep_innermost(holding_all_);
  std::stable_sort(by_end_.begin(), by_end_.end(), [](const Event& a, const Event& b) { return a.end < b.end; });
}

void HostEvents::collect(const Trace& trace) {
  std::map<std::tuple<ThreadId, std::string, std::string_view>, uint32_t> known;
  const auto add = [&](const Interval& when, ThreadId thread, StringId name, std::string_view cause, bool is_marker) {
    const auto [entry, added] = known.try_emplace({thread, letters_of(trace[name]), cause}, series_.size());
    if (added) {
      const auto stated = cause_named(cause);
      series_.push_back({thread, name, stated ? stated : cause_of_task(task_suggested_by(trace[name])),
                         stated.has_value(), is_marker});
    }
    by_end_.push_back({when, entry->second});
  };
  for (const LoggedEvent& event : trace.logged_events) add(event, event.thread, event.name, trace[event.cause], false);
  for (const ThreadId id : thread_ids(trace)) {
    for (const Range& range : trace[id].ranges) {
      if (range.kind != RangeKind::kAnnotation || !trace[range.name].starts_with(kMarkerPrefix)) continue;
      const std::string_view rest = std::string_view(trace[range.name]).substr(kMarkerPrefix.size());
      add(range, id, range.name, rest.substr(0, rest.find(':')), true);
    }
  }
}

void HostEvents::count_coincidences(const Trace& trace) {
  Interval span = kNoTime;
  std::vector<std::vector<Interval>> holes;
  for (const Device& device : trace.devices) {
    if (device.work.empty()) continue;
    span = hull(span, {device.work.front().start, device.work.back().end});
    holes.push_back(long_holes(device));
  }
  for (const Event& event : by_end_) {
    if (event.length() < kShortestWeighed || !span.contains(event.end)) continue;
    const auto ends_a_hole = [&](const std::vector<Interval>& gaps) {
      const auto near = overlapping(gaps, {std::max(event.start, event.end - 21 * kMs), event.end});
      return std::any_of(near.begin(), near.end(), [&](const Interval& gap) { return coincides(event, gap); });
    };
    ++series_[event.series].count;
    series_[event.series].lined_up += std::any_of(holes.begin(), holes.end(), ends_a_hole) ? 1 : 0;
  }
}

// Of the events that fill the gap and end with it, the one whose kind does so most reliably.
const HostEvents::Event* HostEvents::best_coincidence(const Interval& gap) const {
  const Event* best = nullptr;
  std::pair<double, Ns> best_rank{0, 0};
  auto event = std::partition_point(by_end_.begin(), by_end_.end(),
                                    [&](const Event& e) { return e.end < gap.end - slack_for(gap); });
  for (; event != by_end_.end() && event->end <= gap.end + slack_for(gap); ++event) {
    const Series& series = series_[event->series];
    if (!coincides(*event, gap) || series.lined_up * 3 < series.count) continue;
    // The added one lets a long record beat a single coincidence.
    const std::pair rank{static_cast<double>(series.lined_up) / static_cast<double>(series.count + 1),
                         -event->length()};
    if (best == nullptr || rank > best_rank) best = &*event, best_rank = rank;
  }
  return best;
}

std::optional<Slice> HostEvents::explained(const Slice& slice, const Event& event, const Interval& gap) const {
  const Series& series = series_[event.series];
  const bool agrees = series.cause == slice.cause && slice.confidence != Confidence::kHigh;
  if (!is_vague(slice) && !agrees) return std::nullopt;
  const bool own_thread = slice.chain.last().thread == series.thread;
  const bool linked = own_thread || (agrees && holds_all_threads(series));
  // A name is only a hint, and a long phase of the program says nothing about one gap within it.
  const bool names_cause = series.cause_is_stated || (series.cause && slice.confidence != Confidence::kHigh &&
                                                      event.end <= gap.end + slack_for(gap));
  if (!names_cause && slice.cause != Cause::kUnknown) return std::nullopt;
  if (!linked && !holds_all_threads(series) && slice.confidence == Confidence::kHigh) return std::nullopt;

  Slice renamed{slice, names_cause ? *series.cause : slice.cause, linked ? Basis::kLogged : Basis::kCorrelated};
  const bool reliable = holds_all_threads(series) || (series.lined_up >= 3 && series.lined_up * 3 >= series.count * 2);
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

void HostEvents::weigh(const Interval& gap, std::vector<Slice>& slices) const {
  if (by_end_.empty() || gap.length() < kShortestWeighed) return;
  const Event* coincidence = best_coincidence(gap);
  std::vector<Slice> weighed;
  const auto keep = [&](Slice slice, const Interval& part) {
    static_cast<Interval&>(slice) = part;
    if (!part.empty()) weighed.push_back(slice);
  };
  // Cuts the slice at the events' ends. What is left within the log's own precision goes with the event.
  const auto apply = [&](const Slice& slice, const Interval& part, const std::vector<Event>& events, auto otherwise) {
    Ns reached = part.start;
    for (const Event& event : overlapping(events, {part.start - kWakeLatency, part.end + kWakeLatency})) {
      const auto renamed = overlap(event, gap) > 0 ? explained(slice, event, gap) : std::nullopt;
      const Ns margin = std::min(kWakeLatency, overlap(event, gap) / 4);
      const Interval inside = intersect({event.start - margin, event.end + margin}, {reached, part.end});
      if (!renamed || inside.empty()) continue;
      otherwise(Interval{reached, inside.start});
      keep(*renamed, inside);
      reached = inside.end;
    }
    otherwise(Interval{reached, part.end});
  };
  static const std::vector<Event> kNone;
  for (const Slice& slice : slices) {
    const auto own = by_thread_.find(slice.chain.last().thread);
    const auto by_coincidence = [&](const Interval& part) {
      const auto renamed = coincidence != nullptr ? explained(slice, *coincidence, gap) : std::nullopt;
      keep(renamed.value_or(slice), part);
    };
    // An event of the thread's own that names no cause must not hide one elsewhere that does.
    const bool elsewhere = coincidence != nullptr && series_[coincidence->series].cause && own != by_thread_.end() &&
                           !std::ranges::any_of(overlapping(own->second, slice),
                                                [&](const Event& e) { return series_[e.series].cause.has_value(); });
    apply(slice, slice, holding_all_, [&](const Interval& part) {
      apply(slice, part, own != by_thread_.end() && !elsewhere ? own->second : kNone, by_coincidence);
    });
  }
  slices = std::move(weighed);
}

}  // namespace gapscope
