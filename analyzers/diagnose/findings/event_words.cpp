#include <fmt/core.h>

#include "analyzers/diagnose/blame/timeline.h"
#include "analyzers/diagnose/findings/actors.h"
#include "analyzers/diagnose/findings/own_words.h"
#include "analyzers/report/phrases.h"
#include "analyzers/report/words/quantities.h"

namespace gapscope {
namespace {

constexpr size_t kMostEventsRuledOut = 2;

const HostEvents::Series* series_behind(const IndexedTrace& index, const Tally& tally) {
  const std::pair wanted{tally.main_thread(), tally.main_call()};
  for (const HostEvents::Series& series : index.events.series()) {
    if (std::pair{series.thread, series.name} == wanted) return &series;
  }
  return nullptr;
}

// Of a marker, only its label.
std::string label_of(const Trace& trace, const HostEvents::Series& series) {
  const std::string& name = trace[series.name];
  return series.is_marker ? name.substr(name.find(':', kMarkerPrefix.size()) + 1) : name;
}

std::string event_text(const Trace& trace, const HostEvents::Series& series) {
  return fmt::format("the {} '{}'", series.is_marker ? "marked pause" : "logged event", label_of(trace, series));
}

std::string record_text(const HostEvents::Series& series) {
  return fmt::format("{} of {} end as a gap does", number_text(series.lined_up), number_text(series.count));
}

}  // namespace

std::string event_sentence(const IndexedTrace& index, const Tally& tally) {
  const HostEvents::Series* series = series_behind(index, tally);
  if (series == nullptr) return "";
  std::string text =
      fmt::format("The gaps fall within {}; {}.", event_text(index.trace, *series), record_text(*series));
  if (tally.main_basis() == Basis::kCorrelated) {
    text += " This is correlation: the trace shows no wait that links them.";
  } else if (index.trace[series->thread].tid != 0) {
    text += " It is on a thread that the GPU waits for.";
  } else {
    text += " The trace shows the threads held at the same time.";
  }
  if (!series->cause_is_stated && series->cause == tally.cause) text += " Only its name suggests the cause.";
  return text;
}

void add_what_events_say(const IndexedTrace& index, const Tally& tally, Finding& finding) {
  const HostEvents::Series* chosen = series_behind(index, tally);
  if (chosen != nullptr) {
    finding.culprit->call = finding.chain.back().call = label_of(index.trace, *chosen);
    if (finding.culprit->tid == 0) finding.title = topic_of(tally.cause).title;
    if (tally.cause == Cause::kUnknown) {
      finding.fix =
          fmt::format("Look at what the program does in '{}'. A `cause` column in the log names it for gapscope.",
                      finding.culprit->call);
    } else if (tally.main_basis() == Basis::kCorrelated && tally.cause != Cause::kGcPause) {
      finding.fix = fmt::format("Confirm it first: run without '{}', and see whether the gaps go. Then: {}",
                                finding.culprit->call, topic_of(tally.cause).fix);
    }
  }
  if (is_routine(tally.cause) || tally.cause == Cause::kUnknown || finding.stalls.worst_ns < kMs) return;
  const Ns longest = tally.examples.front().length();
  size_t ruled_out = 0;
  for (const HostEvents::Series& series : index.events.series()) {
    if (&series == chosen) continue;
    if (series.lined_up * 2 > series.count || series.count == 0 || ruled_out == kMostEventsRuledOut) continue;
    int64_t gaps = 0;
    int64_t present = 0;
    for (const auto& example : tally.examples) {
      if (example.length() * 4 < longest) break;
      ++gaps;
      present += covered(series.times, example) * 4 >= example.length() ? 1 : 0;
    }
    if (present * 3 < gaps) continue;
    finding.alternatives.push_back({std::string(topic_of(series.cause.value_or(Cause::kUnknown)).id),
                                    fmt::format("{} ({})", event_text(index.trace, series), record_text(series))});
    ++ruled_out;
  }
}

}  // namespace gapscope
