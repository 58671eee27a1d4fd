#include "analyzers/report/phrases.h"

#include <fmt/core.h>

#include "analyzers/causes/cause.h"
#include "analyzers/report/words/quantities.h"
#include "analyzers/report/words/terminal.h"

namespace gapscope {
namespace {

constexpr size_t kLongestThreadName = 40;
constexpr size_t kLongestCall = 70;
constexpr size_t kLongestFunction = 80;
// With fewer stalls, the 99th percentile is the worst.
constexpr int64_t kFewestForP99 = 100;

// For such an actor, `thread` is the name that the log gives (or "your log"), and `call` is the logged event.
bool is_from_log(const Actor& actor) { return actor.tid == 0 && !actor.thread.empty(); }

bool is_python(const Actor& actor) { return !actor.stack.empty() && actor.stack.back().language == "python"; }

// The class and the function say enough.
std::string without_namespaces(const std::string& function) {
  const size_t last = function.rfind("::");
  const size_t before = last == std::string::npos || last == 0 ? std::string::npos : function.rfind("::", last - 1);
  return before == std::string::npos ? function : function.substr(before + 2);
}

std::string function_text(const std::string& function) {
  const bool plain_name = function.find_first_of(" (<") == std::string::npos;
  return plain_name ? shortened(without_namespaces(function), kLongestFunction) + "()"
                    : shortened(function, kLongestFunction);
}

const char* words_for(PauseKind kind) {
  switch (kind) {
    case PauseKind::kCollection: return "garbage collection";
    case PauseKind::kGilWait: return "waiting for the GIL";
    case PauseKind::kStopped: return "stopped";
    case PauseKind::kThrottled: return "throttled";
    case PauseKind::kPageFaults: return "page faults";
    case PauseKind::kDiskFaults: return "reading a mapped file";
    case PauseKind::kModuleLoad: return "loading code";
    case PauseKind::kJitCompile: return "compiling";
    case PauseKind::kProfiler: return "profiler";
    case PauseKind::kLaunching: return "launching";
    case PauseKind::kLostRecords: return "records lost";
  }
  return "paused";
}

std::string cadence_text(const Cadence& cadence) {
  if (cadence.tick_ns) return fmt::format("each ending on the scheduler's {} tick", duration_text(*cadence.tick_ns, 2));
  const std::string period = cadence.period_ns ? "every " + duration_text(*cadence.period_ns, 4) : "";
  const int64_t count = cadence.every_steps.value_or(0);
  std::string steps = count == 1 ? "once a step" : "every " + count_text(count, "step");
  if (count == 1) return steps;
  if (cadence.driver == "clock") return period + ", following the clock and not the step count";
  if (cadence.driver == "count") return steps + ", following the step count and not the clock";
  if (count > 0 && period.empty()) return steps + ", or on a timer that restarts after each gap";
  return count > 0 ? fmt::format("{} and {} (a run at a different speed would show which of the two sets the rhythm)",
                                 period, steps)
                   : period;
}

}  // namespace

// Older reports lack real_idle. In those, every input_wait is real idle time, except a wait for a child process. That
// one is known by the start of its title, since a rank may follow.
bool is_real_idle(const Finding& finding) {
  return finding.real_idle.value_or(finding.is(Cause::kInputWait) && !finding.title.starts_with(kChildWaitTitle));
}

bool is_worth_detail(const Finding& finding, const Report& report) {
  if (report.is_hung()) return finding.hang;
  constexpr double kGainWorthHaving = 0.05;  // more than its idle time, if the fix shortens copies too
  if (finding.is(Cause::kPageableCopy) && finding.expected_gain >= kGainWorthHaving) return true;
  if (finding.normal || finding.warm_up || !report.stalls_after_warm_up()) return false;
  // A long stall is felt even where it adds up to little.
  const double least_share = finding.once ? 0.25 : finding.stalls.worst_ns >= kUnhealthyGap ? 0.025 : 0.1;
  return share_of(finding.lost_ns, report.steady_idle_ns()) >= least_share;
}

std::vector<size_t> reading_order(const Report& report) {
  std::vector<std::pair<int, size_t>> ranked;
  for (const Finding& finding : report.findings)
    ranked.emplace_back(is_worth_detail(finding, report) ? 0 : finding.normal ? 2 : 1, ranked.size());
  std::ranges::sort(ranked);
  std::vector<size_t> order;
  order.reserve(ranked.size());
  for (const auto& [rank, place] : ranked) order.push_back(place);
  return order;
}

std::string rhythm_text(const Finding& finding) {
  const StallSizes& stalls = finding.stalls;
  if (finding.hang) return "Still stuck after " + duration_text(stalls.worst_ns, 2);
  const bool bursts = stalls.gap_count > stalls.count;
  std::string text = count_text(stalls.count, bursts ? "burst" : "gap");
  if (bursts) text += fmt::format(" ({} in all)", count_text(stalls.gap_count, "gap"));
  if (stalls.count == 1) {
    text += " of " + duration_text(stalls.worst_ns);
  } else if (stalls.count < kFewestForP99 && stalls.worst_ns > 8 * stalls.median_ns) {
    text += fmt::format(" of very different sizes (median {}, worst {})", duration_text(stalls.median_ns, 2),
                        duration_text(stalls.worst_ns, 2));
  } else {
    const std::string p99 = stalls.count >= kFewestForP99 ? "p99 " + duration_text(stalls.p99_ns, 2) + ", " : "";
    text += fmt::format(" of about {} ({}worst {})", duration_text(stalls.median_ns, 2), p99,
                        duration_text(stalls.worst_ns, 2));
  }
  if (finding.cadence) {
    text += ", " + cadence_text(*finding.cadence);
  } else if (!finding.warm_up && stalls.count >= 4 && stalls.median_ns >= kMs) {
    text += ", with no steady rhythm";
  }
  if (finding.growth) text += fmt::format("; they grow {:.1f} times as long by the end", *finding.growth);
  if (const int64_t rest = finding.gap_count - stalls.gap_count; rest > 0) {
    text += fmt::format("; and {}", count_text(rest, "other gap"));
  }
  return text;
}

std::string thread_text(const Actor& actor) {
  std::string name = shortened(actor.thread, kLongestThreadName);
  if (is_from_log(actor)) return name;
  return name.empty() ? fmt::format("thread {}", actor.tid) : fmt::format("{} ({})", name, actor.tid);
}

std::string doing_text(const Actor& actor) {
  const std::string call = shortened(actor.call, kLongestCall);
  if (is_from_log(actor)) return call.empty() ? "" : "'" + call + "'";
  std::string text;
  // A collection's "call" is its runtime, with the generation if that is known.
  const bool collects = call == "Python" || call.starts_with("Python, generation ");
  if (!call.empty()) text += collects ? " in a collection (" + call + ")" : " in " + call;
  if (!actor.path.empty()) text += " on " + actor.path;
  if (!actor.function.empty() && actor.function != "<module>")
    text += (call.empty() ? " in " : ", from ") + function_text(actor.function);
  if (!actor.location.empty()) text += " at " + location_text(actor.location);
  return text.erase(0, 1);
}

std::string actor_text(const Actor& actor) {
  const std::string doing = doing_text(actor);
  if (doing.empty()) return thread_text(actor);
  return is_from_log(actor) ? doing + " in " + thread_text(actor) : thread_text(actor) + " " + doing;
}

std::string actor_text_without_ids(const Actor& actor) {
  if (is_from_log(actor)) return actor_text(actor);
  const std::string thread = actor.thread.empty() ? "an unnamed thread" : actor.thread;
  const std::string& place = actor.call.empty() ? actor.function : actor.call;
  return place.empty() ? thread : thread + " in " + place;
}

std::string chain_text(const std::vector<Actor>& chain) {
  std::string text = "GPU";
  for (size_t i = 0; i < chain.size(); ++i) {
    const Actor& hop = chain[i];
    // Of a waiter, the line is enough. Helpers in between have none that the reader would know.
    const Actor waiter{hop.pid, hop.tid, hop.thread, hop.call, "", i == 0 && is_python(hop) ? hop.location : ""};
    text += " ← " + actor_text(i + 1 < chain.size() ? waiter : hop);
    if (i > 0 && hop.pid != chain[i - 1].pid) text += fmt::format(", in process {}", hop.pid);
  }
  return text;
}

std::string location_text(const std::string& location) {
  const size_t name = location.rfind('/');
  const size_t folder = name != std::string::npos && name > 0 ? location.rfind('/', name - 1) : std::string::npos;
  return folder == std::string::npos ? location : location.substr(folder + 1);
}

std::string frame_text(const StackFrame& frame) {
  const std::string place = location_text(frame.line ? fmt::format("{}:{}", frame.file, *frame.line) : frame.file);
  if (frame.function.empty() || place.empty()) return frame.function + place;
  return fmt::format("{} ({})", shortened(frame.function, kLongestFunction), place);
}

std::string stack_text(const std::vector<StackFrame>& stack) {
  std::string text;
  for (const StackFrame& frame : stack) text += (text.empty() ? "" : " < ") + frame_text(frame);
  return text;
}

std::vector<LineShare> lines_to_quote(const std::optional<Actor>& culprit, const std::vector<LineShare>& lines) {
  if (lines.size() > 1 || (lines.size() == 1 && !lines[0].source.empty())) return lines;
  if (!culprit || culprit->source.empty()) return {};
  return {{culprit->function, culprit->location, culprit->source}};
}

std::vector<LineShare> lines_to_quote(const Finding& finding) {
  if (!finding.hang) return lines_to_quote(finding.culprit, finding.lines);
  std::vector<LineShare> lines;
  for (const Actor& hop : finding.chain) {
    if (!hop.location.empty() && (lines.empty() || lines.back().location != hop.location))
      lines.push_back({hop.function, hop.location, hop.source});
  }
  return lines;
}

std::string pause_text(const Trace& trace, const Pause& pause) {
  const std::string words = words_for(pause.kind);
  return pause.name == StringId::kEmpty ? words : words + ": " + trace[pause.name];
}

std::string idle_text(const DeviceSummary& device) {
  const DeviceSummary steady = device.after_warm_up();
  return fmt::format(
      "idle {} of {} ({}{})", duration_text(device.idle_ns), duration_text(device.span_ns),
      percent_text(share_of(device.idle_ns, device.span_ns)),
      device.warm_up ? "; after its warm-up " + percent_text(share_of(steady.idle_ns, steady.span_ns)) : "");
}

std::string steps_text(const DeviceSummary& device) {
  constexpr size_t kLongestStepName = 40;
  if (!device.steps) return "";
  const StepSummary& steps = *device.steps;
  const std::string name = shortened(steps.name, kLongestStepName);
  const std::string sign = steps.source == "range"       ? fmt::format("the range '{}'", name)
                           : steps.source == "optimizer" ? "the optimizer's steps"
                           : steps.source == "loop_line" ? "the loop at " + name
                           : steps.source == "loader"    ? "the data loader's batches"
                           : steps.source == "backward"  ? "the backward passes"
                                                         : fmt::format("the kernel '{}'", name);
  return fmt::format("{} with a median of {}, counted by {}.{}", count_text(steps.count, "step"),
                     duration_text(device.profile.median_ns > 0 ? device.profile.median_ns : steps.median_ns, 2), sign,
                     steps.source == "gpu_work" ? " To define a step yourself, put an NVTX range around it." : "");
}

std::string phases_text(const DeviceSummary& device) {
  std::vector<std::string> parts;
  for (const Phase& phase : device.phases) {
    parts.push_back(fmt::format(
        "{} {}{}", shortened(phase.name, kLongestThreadName),
        percent_text(share_of(phase.span_ns, device.after_warm_up().span_ns)),
        phase.count > 0 ? fmt::format(" ({})", phase.count == 1 ? "once" : count_text(phase.count, "time")) : ""));
  }
  return parts.empty()
             ? ""
             : fmt::format("The time{} goes to {}.", device.warm_up ? " after the warm-up" : "", list_text(parts));
}

std::string gain_text(double gain) {
  if (gain < 0.0005) return "under 0.1% more throughput";
  return gain < 1 ? fmt::format("up to {} more throughput", percent_text(gain))
                  : fmt::format("up to {:.{}f} times the throughput", 1 + gain, gain < 9 ? 1 : 0);
}

std::string expected_gain_text(const Finding& finding) {
  if (!finding.expected_gain) return "";
  return gain_text(*finding.expected_gain) + (is_real_idle(finding) ? ", if input can come faster"
                                              : finding.once        ? ", in a run of this length"
                                                                    : "");
}

std::string title_of_cause(const std::string& id) {
  const auto cause = cause_named(id);
  return cause ? std::string(topic_of(*cause).title) : id;
}

std::string title_of_finding(const Finding& finding) {
  return finding.title.empty() ? title_of_cause(finding.cause) : finding.title;
}

}  // namespace gapscope
