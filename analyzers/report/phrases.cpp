#include "analyzers/report/phrases.h"

#include <fmt/core.h>

#include "analyzers/causes/cause.h"
#include "analyzers/words/quantities.h"
#include "analyzers/words/terminal.h"

namespace gapscope {
namespace {

// The class and the function say enough.
std::string without_namespaces(const std::string& function) {
  const size_t last = function.rfind("::");
  const size_t before = last == std::string::npos || last == 0 ? std::string::npos : function.rfind("::", last - 1);
  return before == std::string::npos ? function : function.substr(before + 2);
}

std::string cadence_text(const Cadence& cadence) {
  if (cadence.tick_ns) return fmt::format("each ending on the scheduler's {} tick", duration_text(*cadence.tick_ns, 2));
  const std::string period = cadence.period_ns ? "every " + duration_text(*cadence.period_ns, 4) : "";
  const int64_t count = cadence.every_steps.value_or(0);
  std::string steps = count == 1 ? "once a step" : "every " + count_text(count, "step");
  if (count == 1) return steps;
  if (cadence.driver == "clock") return period + ", following the clock and not the step count";
  if (cadence.driver == "count") return steps + ", following the step count and not the clock";
  return count > 0 ? fmt::format("{} and {} (a run at another rate would tell which it follows)", period, steps)
                   : period;
}

}  // namespace

std::string headline_figures(const Report& report) {
  if (report.devices.empty()) return "No GPU work in this trace.";
  const DeviceSummary& first = report.devices.front();
  const std::string idle = fmt::format("idle {} ({})", duration_text(report.idle_ns()),
                                       percent_text(share_of(report.idle_ns(), report.span_ns())));
  if (report.devices.size() > 1) {
    return fmt::format("{} GPUs, {} together: {}.", report.devices.size(), duration_text(report.span_ns()), idle);
  }
  return fmt::format("{}, {}: GPU {}.", first.name.empty() ? fmt::format("Device {}", first.id) : first.name,
                     duration_text(first.span_ns), idle);
}

std::string headline_verdict(const Report& report) {
  if (report.devices.empty()) return "";
  if (!report.observations.empty() && report.observations[0].kind == "straggler" && report.observations[0].headline) {
    return report.observations[0].title + ", and their waiting looks like work.";
  }
  const bool costly = std::any_of(report.observations.begin(), report.observations.end(),
                                  [](const Observation& observation) { return observation.headline; });
  if (report.verdict == "healthy" && report.span_ns() < kMs) return "That is too little GPU work to judge.";
  if (report.verdict == "healthy")
    return costly ? "No stalls, but busy is not the same as fast." : "No stalls: this is healthy.";
  std::vector<const Finding*> faults;
  for (const Finding& finding : report.findings) {
    if (is_worth_detail(finding, report)) faults.push_back(&finding);
  }
  if (faults.empty()) return "That is over the 2% that counts as healthy, but it is all small, ordinary costs.";
  const auto most = [&](Ns lost) { return lost * 2 > report.idle_ns(); };
  if (faults[0]->cause == "unknown")
    return "The trace does not show the main cause; the last lines say what to record.";
  if (faults[0]->cause == "missing_records" && most(faults[0]->lost_ns))
    return "Most of it may not be real: work is missing from the trace.";
  if (faults[0]->cause == "input_wait" && most(faults[0]->lost_ns))
    return "Most of it is real idle time: the GPU had no input to work on.";
  if (faults[0]->confidence == "low") return "The evidence is thin, so take the causes below as leads.";
  const bool second_matters = faults.size() > 1 && faults[1]->lost_ns * 4 >= faults[0]->lost_ns;
  if (!second_matters) return most(faults[0]->lost_ns) ? "One cause accounts for most of it." : "One cause stands out.";
  return most(faults[0]->lost_ns + faults[1]->lost_ns) ? "Two causes account for most of it."
                                                       : "Several causes share it.";
}

bool is_worth_detail(const Finding& finding, const Report& report) {
  if (finding.normal || report.verdict == "healthy") return false;
  return finding.lost_ns * 10 >= report.idle_ns() ||
         (finding.stalls.worst_ns >= 10 * kMs && finding.lost_ns * 40 >= report.idle_ns());
}

std::string rhythm_text(const Finding& finding) {
  const StallSizes& stalls = finding.stalls;
  const bool bursts = stalls.gap_count > stalls.count;
  std::string text = count_text(stalls.count, bursts ? "burst" : "gap");
  if (bursts) text += fmt::format(" ({} in all)", count_text(stalls.gap_count, "gap"));
  if (stalls.count == 1) {
    text += " of " + duration_text(stalls.worst_ns);
  } else if (stalls.count < 100 && stalls.worst_ns > 8 * stalls.median_ns) {
    text += fmt::format(" of very different sizes (median {}, worst {})", duration_text(stalls.median_ns, 2),
                        duration_text(stalls.worst_ns, 2));
  } else {
    const std::string p99 = stalls.count >= 100 ? "p99 " + duration_text(stalls.p99_ns, 2) + ", " : "";
    text += fmt::format(" of about {} ({}worst {})", duration_text(stalls.median_ns, 2), p99,
                        duration_text(stalls.worst_ns, 2));
  }
  if (finding.cadence) {
    text += ", " + cadence_text(*finding.cadence);
  } else if (stalls.count >= 4 && stalls.median_ns >= kMs) {
    text += ", with no steady rhythm";
  }
  if (const int64_t rest = finding.gap_count - stalls.gap_count; rest > 0) {
    text += fmt::format("; and {}", count_text(rest, "other gap"));
  }
  return text;
}

std::string thread_text(const Actor& actor) {
  if (actor.tid == 0 && !actor.thread.empty()) return shortened(actor.thread, 40);  // known only from a log
  return actor.thread.empty() ? fmt::format("thread {}", actor.tid)
                              : fmt::format("{} ({})", shortened(actor.thread, 40), actor.tid);
}

std::string actor_text(const Actor& actor) {
  std::string text = thread_text(actor);
  if (!actor.call.empty()) text += " in " + shortened(actor.call, 70);
  if (!actor.path.empty()) text += " on " + actor.path;
  if (!actor.function.empty()) {
    const bool plain_name = actor.function.find_first_of(" (<") == std::string::npos;
    text += (actor.call.empty() ? " in " : ", from ") +
            shortened(plain_name ? without_namespaces(actor.function) : actor.function, 80) + (plain_name ? "()" : "");
  }
  if (!actor.location.empty()) text += " at " + actor.location;
  return text;
}

std::string chain_text(const std::vector<Actor>& chain) {
  std::string text = "GPU";
  for (size_t i = 0; i < chain.size(); ++i) {
    const Actor& hop = chain[i];
    // Where the waiters stand in their own code matters less, and would double the line.
    text += " ← " + actor_text(i + 1 < chain.size() ? Actor{hop.pid, hop.tid, hop.thread, hop.call} : hop);
    if (i > 0 && hop.pid != chain[i - 1].pid) text += fmt::format(", of process {}", hop.pid);
  }
  return text;
}

std::string pause_text(const Trace& trace, const Pause& pause) {
  static constexpr const char* kWords[] = {"collection", "waiting for the GIL", "holding the GIL", "stopped",
                                           "throttled",  "page faults",         "loading code",    "compiling",
                                           "profiler",   "records lost"};
  const std::string words = kWords[static_cast<size_t>(pause.kind)];
  return pause.name == StringId::kEmpty ? words : words + ": " + trace[pause.name];
}

std::string gain_text(double gain) {
  return gain < 1 ? fmt::format("up to {} more throughput", percent_text(gain))
                  : fmt::format("up to {:.{}f} times the throughput", 1 + gain, gain < 9 ? 1 : 0);
}

std::string title_of_cause(const std::string& id) {
  const auto cause = cause_named(id);
  return cause ? std::string(topic_of(*cause).title) : id;
}

}  // namespace gapscope
