#include "analyzers/diagnose/findings/logged_evidence.h"

#include <fmt/core.h>

#include "analyzers/diagnose/index/timeline.h"
#include "analyzers/report/words/quantities.h"

namespace gapscope {
namespace {

constexpr size_t kMostEventsRuledOut = 2;

std::string event_text(const Trace& trace, const LoggedEvents::Series& series) {
  return fmt::format("the {} '{}'", series.is_marker ? "marked pause" : "logged event", series.label(trace));
}

std::string record_text(const LoggedEvents::Series& series) {
  return fmt::format("{} of its {} occurrences end when a gap ends", number_text(series.lined_up),
                     number_text(series.count));
}

}  // namespace

std::string event_sentence(const Trace& trace, const Case& found) {
  const LoggedEvents::Series* series = found.logged;
  if (series == nullptr) return "";
  std::string text = fmt::format("The gaps fall within {}; {}.", event_text(trace, *series), record_text(*series));
  if (found.basis == Basis::kCorrelated) {
    text += " This is only a correlation: the trace shows no wait that links them.";
  } else if (trace[series->thread].tid != 0) {
    text += " It is on a thread that the GPU waits for.";
  } else {
    text += " The trace shows the threads paused at the same time.";
  }
  if (!series->cause_is_stated && series->cause == found.cause) text += " Only its name suggests the cause.";
  return text;
}

std::vector<Alternative> events_ruled_out(const IndexedTrace& index, const Case& found) {
  const Tally& tally = *found.tally;
  std::vector<Alternative> ruled_out;
  if (is_routine(found.cause) || found.cause == Cause::kUnknown || found.figures.stalls.worst_ns < kShortestStall)
    return ruled_out;
  const Ns longest = tally.examples.front().length();
  for (const LoggedEvents::Series& series : index.events.series()) {
    if (&series == found.logged) continue;
    if (is_most_of(series.lined_up, series.count) || series.count == 0 || ruled_out.size() == kMostEventsRuledOut)
      continue;
    int64_t gaps = 0;
    int64_t present = 0;
    for (const auto& example : tally.examples) {
      if (example.length() * 4 < longest) break;
      ++gaps;
      present += covered(series.times, example) * 4 >= example.length() ? 1 : 0;
    }
    if (present * 3 < gaps) continue;
    ruled_out.push_back(Alternative::of(series.cause.value_or(Cause::kUnknown),
                                        fmt::format("{} ({})", event_text(index.trace, series), record_text(series))));
  }
  return ruled_out;
}

}  // namespace gapscope
