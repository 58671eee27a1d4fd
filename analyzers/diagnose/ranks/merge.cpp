#include "analyzers/diagnose/ranks/merge.h"

#include <fmt/core.h>

#include <set>
#include <tuple>

#include "analyzers/diagnose/ranks/standstill.h"
#include "analyzers/diagnose/ranks/straggler.h"
#include "analyzers/diagnose/ranks/waits.h"
#include "analyzers/report/words/quantities.h"
#include "collectors/support/error.h"

namespace gapscope {
namespace {

using ranks::label_of_rank;

constexpr size_t kMostJobGaps = 10'000;
constexpr size_t kMostRankWarnings = 8;
// Of a finding's time, for its title to name the rank.
constexpr double kOneRanksShare = 0.9;
// Traces begin and end apart, so some collectives are always on one rank only.
constexpr double kWellMatched = 0.8;

void keep_longest_gaps(std::vector<ListedGap>& gaps, size_t most) {
  std::stable_sort(gaps.begin(), gaps.end(), [](const ListedGap& a, const ListedGap& b) {
    return a.end_ns - a.start_ns > b.end_ns - b.start_ns;
  });
  gaps.resize(std::min(gaps.size(), most));
  gaps.shrink_to_fit();
  std::stable_sort(gaps.begin(), gaps.end(), [](const ListedGap& a, const ListedGap& b) {
    return std::tie(a.start_ns, a.device) < std::tie(b.start_ns, b.device);
  });
}

void put_ranks_in_order(std::vector<Report>& reports) {
  std::stable_sort(reports.begin(), reports.end(), [](const Report& a, const Report& b) {
    return a.rank.value_or(INT64_MAX) < b.rank.value_or(INT64_MAX);
  });
  const auto twin = std::adjacent_find(reports.begin(), reports.end(),
                                       [](const Report& a, const Report& b) { return a.rank && a.rank == b.rank; });
  if (twin == reports.end()) return;
  throw UserError(
      fmt::format("{} and {} are both rank {}; name one trace of each rank, or use 'gapscope compare' for runs",
                  twin[0].trace, twin[1].trace, *twin->rank));
}

// `devices` are those of the job's members, with their waits.
std::vector<RankSummary> summaries_of(const ranks::Job& job, const std::vector<DeviceSummary>& devices) {
  std::vector<RankSummary> summaries;
  for (const ranks::Member& member : job.members) {
    const auto& all = member.attendances;
    const CollectiveWaits waits = devices[summaries.size()].collective_waits.value_or(CollectiveWaits{});
    summaries.push_back({.label = member.label,
                         .rank = member.rank(),
                         .trace = member.report->trace,
                         .device = member.id,
                         .clock_offset_ns = member.clock_offset,
                         .collectives = std::ssize(all),
                         .matched = std::count_if(all.begin(), all.end(), [](const auto& a) { return a.meeting >= 0; }),
                         .came_late = waits.came_late,
                         .waited_ns = waits.waited_ns,
                         .caused_ns = waits.caused_ns});
  }
  return summaries;
}

// As the merged report has it: on the device's new id, and on the first rank's clock.
std::optional<WorstStall> moved_to_job(const ranks::Job& job, const Report& report, WorstStall stall) {
  for (const ranks::Member& member : job.members) {
    if (member.report != &report || member.device->id != stall.device) continue;
    stall.device = member.id;
    for (Ns* time : {&stall.start_ns, &stall.end_ns, &stall.gap_start_ns, &stall.gap_end_ns})
      *time += member.clock_offset.value_or(0);
    return stall;
  }
  return std::nullopt;
}

using Kind = std::tuple<std::string, bool, bool>;

Kind kind_of(const Finding& finding) { return {finding.cause, finding.warm_up, finding.hang}; }

// One finding for each kind, in the words of the rank that lost most to it. Returns each kind's place.
std::map<Kind, int64_t> merge_findings(const ranks::Job& job, const std::vector<Report>& reports, Report& merged) {
  struct Sum {
    const Report* report = nullptr;
    const Finding* largest = nullptr;
    Ns lost = 0;
    int64_t gaps = 0;
    bool normal = true;
    std::map<const Report*, Ns> by_rank;
  };
  std::map<Kind, Sum> sums;
  for (const Report& report : reports) {
    for (const Finding& finding : report.findings) {
      Sum& sum = sums[kind_of(finding)];
      if (sum.largest == nullptr || finding.lost_ns > sum.largest->lost_ns) {
        sum.largest = &finding;
        sum.report = &report;
      }
      sum.lost += finding.lost_ns;
      sum.gaps += finding.gap_count;
      sum.normal = sum.normal && finding.normal;
      sum.by_rank[&report] += finding.lost_ns;
    }
  }
  const Ns span = merged.steady_span_ns();
  for (auto& [kind, sum] : sums) {
    Finding& finding = merged.findings.emplace_back(*sum.largest);
    const std::string label = label_of_rank(*sum.report);
    const double share = share_of(sum.by_rank[sum.report], sum.lost);
    if (share >= kOneRanksShare) finding.title += ", " + label;
    if (sum.by_rank.size() > 1 && !finding.evidence.empty()) {
      finding.evidence.front() =
          fmt::format("This occurs on {} of {} ranks. The details are from {}, which has {} of the lost time. {}",
                      sum.by_rank.size(), reports.size(), label, percent_text(share), finding.evidence.front());
    }
    if (finding.worst_stall) finding.worst_stall = moved_to_job(job, *sum.report, *finding.worst_stall);
    finding.lost_ns = sum.lost;
    finding.gap_count = sum.gaps;
    finding.normal = sum.normal;
    if (finding.expected_gain) finding.expected_gain = share_of(sum.lost, span - sum.lost);
  }
  std::stable_sort(merged.findings.begin(), merged.findings.end(), [](const Finding& a, const Finding& b) {
    const auto weight = [](const Finding& one) {
      return std::tuple(one.hang && one.is(Cause::kCollectiveWait), one.hang, one.lost_ns);
    };
    return weight(a) > weight(b);
  });
  std::map<Kind, int64_t> places;
  for (const Finding& finding : merged.findings) places.emplace(kind_of(finding), places.size());
  return places;
}

// Devices are numbered anew, and their times moved to the first rank's clock where the collectives give it.
void merge_devices(const ranks::Job& job, Report& merged) {
  for (const ranks::Member& member : job.members) {
    DeviceSummary& device = merged.devices.emplace_back(*member.device);
    device.id = member.id;
    device.start_ns += member.clock_offset.value_or(0);
    device.end_ns += member.clock_offset.value_or(0);
    if (device.warm_up) device.warm_up->end_ns += member.clock_offset.value_or(0);
    for (Phase& phase : device.phases) {
      for (Phase::Stretch& stretch : phase.stretches)
        stretch = {stretch.start_ns + member.clock_offset.value_or(0),
                   stretch.end_ns + member.clock_offset.value_or(0)};
    }
  }
}

void merge_gaps(const ranks::Job& job, const std::map<Kind, int64_t>& finding_of, Report& merged) {
  for (const ranks::Member& member : job.members) {
    const Ns offset = member.clock_offset.value_or(0);
    for (const ListedGap& gap : member.report->gaps) {
      if (gap.device != member.device->id) continue;
      merged.gaps.push_back({gap.number, member.id, gap.start_ns + offset, gap.end_ns + offset, gap.cause,
                             finding_of.at(kind_of(member.report->findings[gap.finding])), gap.warm_up});
    }
  }
  keep_longest_gaps(merged.gaps, kMostJobGaps);
}

// Each kind once, for the rank where it costs most. A straggler is looked for anew, among all ranks.
void merge_observations(const ranks::Job& job, Report& merged) {
  std::map<std::string, std::pair<const ranks::Member*, const Observation*>> costliest;
  for (const ranks::Member& member : job.members) {
    for (const Observation& observation : member.report->observations) {
      const auto device = observation.figures.find("device");
      const bool elsewhere = device != observation.figures.end() && device->second != Fact(member.device->id);
      if (elsewhere || observation.kind == kStraggler.id) continue;
      auto& known = costliest.try_emplace(observation.kind, &member, &observation).first->second;
      if (observation.cost_ns > known.second->cost_ns) known = {&member, &observation};
    }
  }
  for (const auto& [kind, found] : costliest) {
    const auto [member, own] = found;
    Observation& observation = merged.observations.emplace_back(*own);
    observation.summary += fmt::format(" This is on {}.", label_of_rank(*member->report));
    if (observation.figures.contains("device")) observation.figures["device"] = member->id;
  }
}

void merge_missing_evidence(const std::vector<Report>& reports, Report& merged) {
  std::set<std::string> commands;
  for (const Report& report : reports) {
    for (const MissingEvidence& missing : report.missing_evidence) {
      if (commands.insert(missing.command).second) merged.missing_evidence.push_back(missing);
    }
  }
}

std::string first_and_more(const std::vector<std::string>& labels) {
  return labels.front() + (labels.size() > 1 ? " and " + count_text(std::ssize(labels) - 1, "other rank") : "");
}

void merge_warnings(const std::vector<Report>& reports, Report& merged) {
  std::map<std::string, std::vector<std::string>> warned;
  for (const Report& report : reports) {
    for (const std::string& warning : report.warnings) warned[warning].push_back(label_of_rank(report));
    if (report.devices.empty()) warned["The trace has no GPU work."].push_back(label_of_rank(report));
  }
  size_t listed = 0;
  for (const auto& [warning, labels] : warned) {
    if (++listed > kMostRankWarnings) break;
    merged.warnings.push_back("For " + first_and_more(labels) + ": " + warning);
  }
  if (listed > kMostRankWarnings)
    merged.warnings.emplace_back("There are more warnings; analyse a single rank's trace to see its own.");
}

void warn_of_matching(const std::vector<Report>& reports, Report& merged) {
  int64_t collectives = 0;
  int64_t matched = 0;
  std::vector<std::string> unmatched;
  for (const RankSummary& rank : merged.ranks) {
    collectives += rank.collectives;
    matched += rank.matched;
    if (rank.matched == 0) unmatched.push_back(rank.label);
  }
  auto& warnings = merged.warnings;
  if (collectives == 0) {
    warnings.emplace_back(
        "These traces have no NCCL kernels, so gapscope cannot line up the ranks in time or find a late one.");
    return;
  }
  if (!unmatched.empty()) {
    warnings.push_back(
        fmt::format("The collectives of {} line up with no other rank's. Are these traces of one run, and "
                    "of the same steps?",
                    first_and_more(unmatched)));
  } else if (share_of(matched, collectives) < kWellMatched) {
    warnings.push_back(fmt::format("Only {} of the collectives were found on more than one rank.",
                                   percent_text(share_of(matched, collectives))));
  }
  if (const auto world = reports.front().world_size; matched > 0 && world > std::ssize(merged.ranks)) {
    warnings.push_back(
        fmt::format("These are {} of the job's {} ranks. The last of them to arrive may itself have waited for "
                    "one that is not here.",
                    merged.ranks.size(), *world));
  }
}

}  // namespace

Report merge_ranks(std::vector<Report> reports, unsigned jobs) {
  put_ranks_in_order(reports);
  const ranks::Job job = ranks::match_collectives(reports, jobs);
  const ranks::Lateness lateness = ranks::find_lateness(job);
  const Report& first = job.members.empty() ? reports.front() : *job.members.front().report;

  Report merged{.verdict = job.members.empty() ? "no_gpu_data" : "healthy",
                .trace = count_text(std::ssize(reports), "trace"),
                .source = first.source,
                .machine = first.machine,
                .origin_ns = first.origin_ns};
  if (std::any_of(reports.begin(), reports.end(), [](const Report& report) { return report.verdict == "stalled"; })) {
    merged.verdict = "stalled";
  }
  merged.world_size = first.world_size;
  merge_devices(job, merged);
  ranks::add_waits(job, lateness, merged.devices);
  merged.ranks = summaries_of(job, merged.devices);
  merge_gaps(job, merge_findings(job, reports, merged), merged);
  merged.estimated = first.estimated;
  ranks::merge_standstills(reports, merged);
  if (!job.members.empty() && !merged.estimated) warn_of_matching(reports, merged);
  merge_warnings(reports, merged);
  merge_missing_evidence(reports, merged);
  merge_observations(job, merged);
  ranks::add_straggler(job, lateness, merged);
  return merged;
}

void compare_own_devices(Report& report, unsigned jobs) {
  if (report.devices.size() < 2 || report.collectives.empty()) return;
  const ranks::Job job = ranks::match_collectives({&report, 1}, jobs);
  const ranks::Lateness lateness = ranks::find_lateness(job);
  ranks::add_waits(job, lateness, report.devices);
  ranks::add_straggler(job, lateness, report);
}

void shrink_for_merging(Report& report, size_t most_gaps) {
  keep_longest_gaps(report.gaps, most_gaps);
  report.stories = {};
  for (DeviceSummary& device : report.devices)
    device.overview = coarser(device.overview, std::max(most_gaps, ranks::kFewestBins));
}

}  // namespace gapscope
