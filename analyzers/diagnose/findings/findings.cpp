#include "analyzers/diagnose/findings/findings.h"

#include "analyzers/diagnose/blame/timeline.h"
#include "analyzers/diagnose/findings/actors.h"
#include "analyzers/diagnose/findings/advice.h"
#include "analyzers/diagnose/findings/base_rates.h"
#include "analyzers/diagnose/findings/evidence.h"
#include "analyzers/diagnose/findings/own_words.h"
#include "analyzers/diagnose/findings/rhythm.h"
#include "analyzers/report/phrases.h"
#include "analyzers/report/words/quantities.h"
#include "collectors/support/statistics.h"

namespace gapscope {
namespace {

// The highest that holds for most of the time.
Confidence confidence_of(const Tally& tally) {
  for (const Confidence level : {Confidence::kHigh, Confidence::kMedium}) {
    Ns time = 0;
    for (const auto& [key, lost] : tally.by_basis) time += key.second >= level ? lost : 0;
    if (time * 2 > tally.lost) return level;
  }
  return Confidence::kLow;
}

uint32_t main_device(const Tally& tally) {
  if (tally.shares.front().device == tally.shares.back().device) return tally.shares.front().device;
  std::map<uint32_t, Ns> totals;
  for (const Tally::Share& share : tally.shares) totals[share.device] += share.lost;
  return heaviest(totals).first;
}

// One stall idles all of a process's GPUs at once, so the rhythm is that on the device which lost most.
Rhythm rhythm_of(const Trace& trace, const Tally& tally, uint32_t index, const DeviceGaps& device, const Steps& steps) {
  std::vector<Ns> losses;
  losses.reserve(tally.shares.size());
  for (const Tally::Share& share : tally.shares) {
    if (share.device == index) losses.push_back(share.lost);
  }
  if (definition_of(tally.cause).comes_in_swarms || tally.in_warm_up()) return {sizes_of(losses)};
  const Ns threshold = long_loss_threshold(losses);
  std::vector<Occurrence> occurrences;
  for (const Tally::Share& share : tally.shares) {
    if (share.device != index || share.lost < threshold) continue;
    const Gap& gap = device.gaps[share.gap];
    occurrences.push_back({gap, share.lost, steps.begun_by(launch_time(trace, device.device->work[gap.next]))});
  }
  // A flight recorder does not count the steps between its windows.
  const bool steps_known = occurrences.empty() ||
                           overlapping(device.device->summaries, hull(occurrences.front(), occurrences.back())).empty();
  // A child process or a team works only when the launching thread asks.
  const Slice& typical = typical_example(tally);
  const bool own_pace =
      typical.chain.hops().size() > 1 && typical.basis != Basis::kChild && typical.link.kind != Link::Kind::kTeam;
  Rhythm rhythm = find_rhythm(occurrences, steps_known ? steps.typical_ns : 0, own_pace);
  if (tally.tick) {
    if (!rhythm.cadence) rhythm.cadence = Cadence{.driver = "unclear"};
    rhythm.cadence->tick_ns = tally.tick;
  }
  return rhythm;
}

std::string title_of(const IndexedTrace& index, const Tally& tally, const Finding& finding) {
  if (awaits_child(index, tally)) return kChildWaitTitle;
  const std::string title(definition_of(tally.cause).located_title);
  if (title.empty() || finding.chain.empty()) return std::string(topic_of(tally.cause).title);
  return title + (finding.chain.size() > 1 ? " on another thread" : " on the launching thread");
}

// Without its waits a thread must still make its launches, so it saves at most the share of the span that it waited.
double most_saved(const IndexedTrace& index, const Tally& tally, const DeviceGaps& device) {
  if (tally.cause != Cause::kSyncRoundtrip || tally.main_thread() == ThreadId::kNone) return 1;
  const auto steady = subtract(device.span, {{-kForever, device.warm_up.end}});
  Ns waiting = 0;
  for (const CudaCall& call : index.trace[tally.main_thread()].cuda_calls) {
    const Api api = index.names[call];
    if (api == Api::kSync || api == Api::kBlockingCopy) waiting += covered(steady, call);
  }
  // It also waits in polls and in launches that block, which show as calls of other kinds or not at all.
  const bool all_seen = waiting >= device.steady_span_ns() - device.steady_idle_ns();
  return all_seen ? share_of(waiting, device.steady_span_ns()) : 1;
}

// The share of the span that the fix would save.
double share_saved(const IndexedTrace& index, const Tally& tally, const DeviceGaps& device, Ns span) {
  const double lost = share_of(tally.lost, span);
  if (tally.cause != Cause::kLaunchBound || tally.lost * 2 < device.steady_idle_ns()) {
    return std::min(lost, most_saved(index, tally, device));
  }
  // A host that launches less often gets ahead, which closes the loop's other brief gaps too.
  Ns brief = 0;
  for (const Gap& gap : device.gaps) brief += gap.length() < kBrief && !device.warm_up.holds(gap) ? gap.length() : 0;
  return brief < device.steady_span_ns() ? std::max(lost, share_of(brief, device.steady_span_ns())) : lost;
}

}  // namespace

Finding describe(const IndexedTrace& index, const Tally& tally, const std::vector<DeviceGaps>& devices,
                 const std::vector<Steps>& steps) {
  Ns span = 0;
  for (const DeviceGaps& device : devices)
    span += tally.in_warm_up() ? device.warm_up.span_ns : device.steady_span_ns();
  const uint32_t device = main_device(tally);
  const Rhythm rhythm = rhythm_of(index.trace, tally, device, devices[device], steps[device]);

  Finding finding;
  finding.cause = id_of(tally.cause);
  finding.lost_ns = tally.lost;
  finding.gap_count = std::ssize(tally.shares);
  finding.confidence = name_of(confidence_of(tally));
  finding.normal = tally.lost < definition_of(tally.cause).normal_share * span;
  finding.culprit = culprit_of(index, tally);
  finding.chain = chain_of(index, typical_example(tally));
  if (finding.culprit && finding.chain.empty()) finding.chain.emplace_back();
  if (finding.culprit) finding.chain.back() = *finding.culprit;
  finding.title = title_of(index, tally, finding);
  finding.stalls = rhythm.sizes;
  finding.cadence = rhythm.cadence;
  finding.evidence = evidence_for(index, tally);
  // Weighing bystanders scans whole threads, which crumbs are not worth.
  if (tally.lost * 1000 >= span || finding.stalls.worst_ns >= kUnhealthyGap) {
    for (auto& sentence : base_rate_evidence(index, tally, devices[device]))
      finding.evidence.push_back(std::move(sentence));
    finding.alternatives = alternatives_to(index, tally, devices[device]);
  }
  finding.fix = fix_for(index, tally, finding);
  add_what_ranges_say(index, tally, finding);
  add_what_events_say(index, tally, finding);
  if (tally.in_warm_up()) {
    finding.warm_up = true;
    finding.title += ", in warm-up";
    finding.fix = "This happens once, so it matters only to short runs. " + finding.fix;
  } else if (definition_of(tally.cause).origin != Origin::kTrace && !finding.normal && tally.lost < span) {
    const double saved = share_saved(index, tally, devices[device], span);
    finding.expected_gain = saved / (1 - saved);
  }
  return finding;
}

}  // namespace gapscope
