#include "analyzers/diagnose/ranks/straggler.h"

#include <fmt/core.h>

#include <cctype>

#include "analyzers/report/phrases.h"
#include "analyzers/report/words/quantities.h"
#include "collectors/support/statistics.h"

namespace gapscope {

const Topic kStraggler = {
    "straggler",
    "Ranks wait for a late one",
    "A collective cannot finish until its last rank arrives. Until then the other ranks spin in the collective's "
    "kernel, so their GPUs look busy and show no gap. A stall on one rank therefore slows all of them.",
    "A collective ends on all ranks at the same moment, so the rank that spent the least time in it arrived last. If "
    "that rank's GPU was idle just before, the cause of those gaps is why it was late. Otherwise it has more work, or "
    "a slower GPU.",
    "A slow network makes the collective long on every rank, including the last one. If you analyse only some of a "
    "job's ranks, the last of them may itself have waited for a rank that is missing.",
    "Fix whatever stalls the late rank. If ranks take turns being late, make them pause together, for example by "
    "collecting garbage on the same step. If one GPU works for longer, even out the batches or check its clocks."};

namespace ranks {
namespace {

// Of the waiting, for one rank to count as the straggler.
constexpr double kAlwaysShare = 0.75;
// Of the GPUs' time, to be told at all.
constexpr double kLeastWaiting = 0.005;

struct Totals {
  Ns waited = 0;
  Ns exposed = 0;
  Ns delayed = 0;  // what the job as a whole lost
  Ns worst = 0;
  Ns passed_on = 0;
  std::map<uint32_t, Ns> by_member;
  std::map<uint32_t, int64_t> turns;
};

Totals totals_of(const Lateness& lateness) {
  Totals totals;
  for (const Delay& delay : lateness.delays) {
    totals.waited += delay.waited;
    totals.exposed += delay.exposed;
    totals.delayed += delay.removable;
    totals.worst = std::max(totals.worst, delay.typical);
    totals.passed_on += delay.passed_on ? delay.waited : 0;
    totals.by_member[delay.culprit] += delay.waited;
    ++totals.turns[delay.culprit];
  }
  return totals;
}

struct RootCause {
  const Finding* finding = nullptr;  // null if the late GPUs were busy
  uint32_t member = 0;               // whose finding it is
  Ns waited = 0;
};

// Over the delays of one member, or of all.
RootCause root_cause_of(const Job& job, const Lateness& lateness, std::optional<uint32_t> member) {
  std::map<std::string, Ns> by_cause;
  std::map<std::string, std::map<std::pair<uint32_t, int32_t>, Ns>> by_finding;
  for (const Delay& delay : lateness.delays) {
    if (member && delay.culprit != *member) continue;
    const std::string cause = delay.finding < 0 ? "" : job.members[delay.culprit].report->findings[delay.finding].cause;
    by_cause[cause] += delay.waited;
    by_finding[cause][{delay.culprit, delay.finding}] += delay.waited;
  }
  const auto [cause, waited] = heaviest(by_cause);
  const auto [culprit, finding] = heaviest(by_finding[cause]).first;
  return {finding < 0 ? nullptr : &job.members[culprit].report->findings[finding], culprit, waited};
}

std::string capitalised(std::string label) {
  if (label.starts_with("rank ") || label.starts_with("device ")) label[0] = static_cast<char>(std::toupper(label[0]));
  return label;
}

std::string turns_sentence(const Job& job, Totals totals) {
  const auto late = static_cast<int64_t>(totals.by_member.size());
  std::vector<std::string> parts;
  while (parts.size() < 3 && !totals.by_member.empty()) {
    const auto [member, waited] = heaviest(totals.by_member);
    parts.push_back(fmt::format("{} causes {} of the waiting ({})", job.members[member].label,
                                percent_text(share_of(waited, totals.waited)),
                                count_text(totals.turns[member], "time")));
    totals.by_member.erase(member);
  }
  return fmt::format("{} take turns arriving last: {}.", count_text(late, "rank"), list_text(parts));
}

std::string cause_sentence(const Job& job, const RootCause& root, Ns waited, bool one_rank) {
  const std::string share = percent_text(share_of(root.waited, waited));
  const std::string whose = one_rank ? "its GPU" : "the late rank's GPU";
  if (root.finding == nullptr) {
    return fmt::format("For {} of that waiting, {} was still working, so it has more work or is slower.", share, whose);
  }
  const Finding& finding = *root.finding;
  return fmt::format("For {} of that waiting, {} was idle. {}, the cause is: {} ({}, confidence {}).{}", share, whose,
                     "On " + job.members[root.member].label, finding.title, finding.cause, finding.confidence,
                     finding.chain.empty() ? "" : " " + chain_text(finding.chain) + ".");
}

std::string straggler_fix(const Job& job, const RootCause& root, bool one_rank) {
  const std::string& label = job.members[root.member].label;
  if (root.finding == nullptr && job.members[root.member].report->world_size > std::ssize(job.members)) {
    return fmt::format("Analyse all the job's ranks together first: {} may have been busy waiting for another.", label);
  }
  if (root.finding == nullptr) {
    return one_rank ? fmt::format(
                          "Give {} no more work than the others, and check its GPU for throttling "
                          "(nvidia-smi -q -d PERFORMANCE).",
                          label)
                    : "Even out the work of each step across ranks, such as by batching inputs of similar length.";
  }
  if (one_rank) return fmt::format("On {}: {}", label, root.finding->fix);
  if (root.finding->is(Cause::kGcPause)) {
    return "Make all ranks collect at the same time, so that the job pays for only one pause. In Python, call "
           "gc.disable(), and then gc.collect() in the same step on every rank.";
  }
  return "On every rank: " + root.finding->fix;
}

// Ranks that share the late one's GPU do their own work while it is idle, and would have to take turns with it.
Ns work_of_sharers(const Job& job, const Member& late, int64_t turns) {
  double work = 0;
  for (const Member& other : job.members) {
    if (&other == &late || other.report != late.report || !late.device->shared_gpu ||
        other.device->shared_gpu != late.device->shared_gpu)
      continue;
    Ns busy = other.device->busy_ns;
    for (const Attendance& attendance : other.attendances) busy -= attendance.alone;
    work += static_cast<double>(std::max<Ns>(busy, 0)) * share_of(turns, std::ssize(other.attendances));
  }
  return static_cast<Ns>(work);
}

// `idle` is that of all the job's GPUs.
std::optional<Observation> find_straggler(const Job& job, const Lateness& lateness, Ns idle) {
  const Totals totals = totals_of(lateness);
  Ns span = 0;
  Ns longest_span = 0;
  for (const Member& member : job.members) {
    const Ns own = member.attendances.empty() ? 0 : member.device->after_warm_up().span_ns;
    span += own;
    longest_span = std::max(longest_span, own);
  }
  // Waiting is held to the limits of a healthy GPU's idle time.
  const bool long_wait = totals.worst >= kUnhealthyGap;
  const double share = share_of(totals.waited, span);
  if (totals.waited == 0 || (!long_wait && share < kLeastWaiting)) return std::nullopt;

  const auto [worst, caused] = heaviest(totals.by_member);
  const bool one_rank = share_of(caused, totals.waited) >= kAlwaysShare;
  const RootCause root = root_cause_of(job, lateness, one_rank ? std::optional(worst) : std::nullopt);
  const Member& member = job.members[worst];
  const int64_t waiters = std::count_if(lateness.waited.begin(), lateness.waited.end(), [](Ns ns) { return ns > 0; });

  Observation observation{std::string(kStraggler.id)};
  observation.title =
      one_rank ? capitalised(member.label) + " holds up the others" : "Ranks take turns holding up the others";
  observation.summary = fmt::format(
      "{} {} {} waiting for a late rank, in {} of {}. That is {} of the GPUs' time, and it looks like work in a "
      "profiler.",
      count_text(waiters, "rank"), waiters == 1 ? "spends" : "spend",
      duration_text(totals.waited / waiters) + (waiters == 1 ? "" : " each"), number_text(std::ssize(lateness.delays)),
      count_text(std::ssize(job.meetings), "matched collective"), percent_text(share));
  // One long wait is no news beside ten times as much idle time.
  observation.headline = share >= kUnhealthyIdleShare || (long_wait && totals.waited >= idle / 10);
  observation.cost_ns = totals.waited;
  observation.evidence.push_back(
      one_rank
          ? fmt::format("The late rank is {} {}: it arrives last at {} and causes {} of the waiting.",
                        totals.by_member.size() == 1 ? "always" : "nearly always", member.label,
                        count_text(totals.turns.at(worst), "collective"), percent_text(share_of(caused, totals.waited)))
          : turns_sentence(job, totals));
  observation.evidence.push_back(cause_sentence(job, root, one_rank ? caused : totals.waited, one_rank));
  if (totals.passed_on * 10 >= totals.waited) {
    observation.evidence.push_back(
        fmt::format("{} of the waiting is indirect: a rank was late because it had to wait in another communicator.",
                    percent_text(share_of(totals.passed_on, totals.waited))));
  }
  if (totals.exposed * 10 < totals.waited * 9) {
    observation.evidence.push_back(
        fmt::format("Other kernels ran during {} of the waiting, and that part costs little.",
                    percent_text(1 - share_of(totals.exposed, totals.waited))));
  }
  observation.fix = straggler_fix(job, root, one_rank);
  if (root.finding != nullptr) observation.culprit = root.finding->culprit;
  if (const Ns saved = totals.delayed - work_of_sharers(job, member, std::ssize(lateness.delays));
      saved > 0 && saved < longest_span)
    observation.expected_gain = share_of(saved, longest_span - saved);
  observation.figures = {{"pattern", std::string(one_rank ? "one_rank" : "takes_turns")},
                         {"late", member.label},
                         {"late_device", member.id},
                         {"late_share", share_of(caused, totals.waited)},
                         {"cause", root.finding != nullptr ? root.finding->cause : "gpu_work"},
                         {"exposed_ns", totals.exposed},
                         {"worst_wait_ns", totals.worst},
                         {"late_collectives", std::ssize(lateness.delays)},
                         {"matched_collectives", std::ssize(job.meetings)}};
  if (member.rank()) observation.figures["rank"] = *member.rank();
  return observation;
}

}  // namespace

// A straggler comes first among equals: it is why the others look busy.
void add_straggler(const Job& job, const Lateness& lateness, Report& report) {
  if (const auto& first = lateness.left_out; first && first->typical >= kUnhealthyGap) {
    report.warnings.push_back(fmt::format(
        "{} came {} late to its first collective. That is not counted, since profilers start at different moments.",
        capitalised(job.members[first->culprit].label), duration_text(first->typical)));
  }
  auto straggler = find_straggler(job, lateness, report.idle_ns());
  if (!straggler) return;
  if (straggler->headline && report.verdict == "healthy") report.verdict = "stalled";
  // The finding's own gain would count the late rank's idle time, and not the others' waiting.
  for (Finding& finding : report.findings) {
    if (straggler->headline && straggler->figures.at("cause") == Fact(finding.cause)) finding.expected_gain.reset();
  }
  report.observations.insert(report.observations.begin(), std::move(*straggler));
  std::stable_partition(report.observations.begin(), report.observations.end(),
                        [](const Observation& observation) { return observation.headline; });
}

}  // namespace ranks
}  // namespace gapscope
