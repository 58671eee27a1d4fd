#include "analyzers/diagnose/index/logged_events.h"

#include <cctype>
#include <tuple>

#include "analyzers/diagnose/index/timeline.h"
#include "analyzers/diagnose/names/tasks.h"

namespace gapscope {
namespace {

// A program logs an event's end some time before it launches again, and its clock differs from the trace's.
constexpr double kSlackShare = 0.1;  // of the gap
constexpr Ns kLeastSlack = 1500 * kUs;
constexpr Ns kMostSlack = 20 * kMs;
// An event that ends a gap in fewer of its occurrences is a bystander.
constexpr double kLeastLinedUp = 1.0 / 3;

bool coincides(const Interval& event, const Interval& gap) {
  return std::abs(event.end - gap.end) <= LoggedEvents::slack_for(gap) && mostly_within(gap, event);
}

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
    if (work.start - reached >= LoggedEvents::kShortestTold) holes.push_back({reached, work.start});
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

std::string LoggedEvents::Series::label(const Trace& trace) const {
  return is_marker ? trace[name].substr(trace[name].find(':', kMarkerPrefix.size()) + 1) : trace[name];
}

LoggedEvents::LoggedEvents(const Trace& trace) {
  collect(trace);
  if (by_end_.empty()) return;
  count_coincidences(trace);
  for (const Event& event : by_end_) {
    Series& series = series_[event.series];
    series.times.push_back(event);
    by_thread_[series.thread].push_back(event);
    if (series.holds_all_threads()) holding_all_.push_back(event);
  }
  for (Series& series : series_) series.times = merged(std::move(series.times));
  for (auto& [thread, events] : by_thread_) keep_innermost(events);
  keep_innermost(holding_all_);
  std::stable_sort(by_end_.begin(), by_end_.end(), [](const Event& a, const Event& b) { return a.end < b.end; });
}

void LoggedEvents::collect(const Trace& trace) {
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

void LoggedEvents::count_coincidences(const Trace& trace) {
  Interval span = kNoTime;
  std::vector<std::vector<Interval>> holes;
  for (const Device& device : trace.devices) {
    if (device.work.empty()) continue;
    span = hull(span, {device.work.front().start, device.work.back().end});
    holes.push_back(long_holes(device));
  }
  for (const Event& event : by_end_) {
    if (event.length() < kShortestTold || !span.contains(event.end)) continue;
    const auto ends_a_hole = [&](const std::vector<Interval>& gaps) {
      const auto near = overlapping(gaps, {std::max(event.start, event.end - kMostSlack - 1), event.end});
      return std::any_of(near.begin(), near.end(), [&](const Interval& gap) { return coincides(event, gap); });
    };
    ++series_[event.series].count;
    series_[event.series].lined_up += std::any_of(holes.begin(), holes.end(), ends_a_hole) ? 1 : 0;
  }
}

const LoggedEvents::Event* LoggedEvents::best_coincidence(const Interval& gap) const {
  const Event* best = nullptr;
  std::pair<double, Ns> best_rank{0, 0};
  auto event = std::partition_point(by_end_.begin(), by_end_.end(),
                                    [&](const Event& e) { return e.end < gap.end - slack_for(gap); });
  for (; event != by_end_.end() && event->end <= gap.end + slack_for(gap); ++event) {
    const Series& series = series_[event->series];
    if (!coincides(*event, gap) || series.lined_up < kLeastLinedUp * series.count) continue;
    // The added one lets a long record beat a single coincidence.
    const std::pair rank{static_cast<double>(series.lined_up) / static_cast<double>(series.count + 1),
                         -event->length()};
    if (best == nullptr || rank > best_rank) best = &*event, best_rank = rank;
  }
  return best;
}

const std::vector<LoggedEvents::Event>& LoggedEvents::on_thread(ThreadId thread) const {
  static const std::vector<Event> kNone;
  const auto own = by_thread_.find(thread);
  return own != by_thread_.end() ? own->second : kNone;
}

Ns LoggedEvents::slack_for(const Interval& gap) {
  return std::clamp<Ns>(kSlackShare * gap.length(), kLeastSlack, kMostSlack);
}

}  // namespace gapscope
