#include "analyzers/diagnose/cases/case.h"

#include "analyzers/diagnose/cases/actors.h"
#include "analyzers/diagnose/cases/companions.h"
#include "analyzers/diagnose/cases/gain.h"
#include "analyzers/diagnose/cases/labels.h"
#include "analyzers/diagnose/cases/rhythm.h"
#include "analyzers/diagnose/index/timeline.h"
#include "analyzers/report/phrases.h"
#include "collectors/support/parallel.h"

namespace gapscope {
namespace {

// The highest confidence that most of the time reaches.
Confidence confidence_of(const Tally& tally) {
  for (const Confidence level : {Confidence::kHigh, Confidence::kMedium}) {
    Ns time = 0;
    for (const auto& [manner, lost] : tally.by_manner) time += manner.confidence >= level ? lost : 0;
    if (is_most_of(time, tally.lost)) return level;
  }
  return Confidence::kLow;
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
    const GpuWork* next = work_after(*device.device, gap);
    const Ns resumed = next != nullptr ? launch_time(trace, *next) : gap.end;
    const bool counted = !steps.starts.empty() && resumed >= steps.starts.front() - steps.typical_ns &&
                         gap.start <= steps.starts.back() + 2 * steps.typical_ns;
    occurrences.push_back({gap, share.lost, steps.begun_by(resumed), counted});
  }
  // A flight recorder does not count the steps between its windows.
  const bool steps_known = occurrences.empty() ||
                           overlapping(device.device->summaries, hull(occurrences.front(), occurrences.back())).empty();
  // A child process or a team works only when the launching thread asks.
  const Slice& typical = typical_example(tally);
  const bool own_pace = typical.chain.hops().size() > 1 && typical.crossing.kind != Crossing::Kind::kTool &&
                        typical.link.kind != Link::Kind::kTeam;
  Rhythm rhythm = find_rhythm(occurrences, steps_known ? steps.typical_ns : 0, own_pace, trace.estimated ? kMs : 0);
  if (tally.tick) {
    if (!rhythm.cadence) rhythm.cadence = Cadence{.driver = "unclear"};
    rhythm.cadence->tick_ns = tally.tick;
  }
  return rhythm;
}

// The operator and the annotation around the culprit, over a finding's longest slices.
void add_ranges_around(const IndexedTrace& index, const Tally& tally, Case& found) {
  constexpr double kUsualShare = 1.0 / 3;  // a range that has less says nothing of the finding as a whole
  const Trace& trace = index.trace;
  const std::pair culprit{tally.main_thread(), tally.main_call()};
  std::map<StringId, Ns> operators;
  std::map<StringId, Ns> annotations;
  Ns total = 0;
  for (const auto& example : tally.examples) {
    const Hop hop = example.chain.last();
    if (std::pair{hop.thread, hop.call} != culprit) continue;
    // A routine slice is the whole gap, and its call may lie just beside it.
    const Interval when =
        hop.cuda_call != Hop::kNoCall ? Interval(trace[hop.thread].cuda_calls[hop.cuda_call]) : Interval(example);
    StringId outermost_operator{};
    StringId innermost_annotation{};
    for (const Range* range : index.ranges.around(hop.thread, middle_of(when))) {
      if (range->kind == RangeKind::kOperator && is_tensor_operator(trace[range->name]))
        outermost_operator = range->name;
      if (range->kind == RangeKind::kAnnotation && innermost_annotation == StringId::kEmpty)
        innermost_annotation = range->name;
    }
    operators[outermost_operator] += example.length();
    annotations[innermost_annotation] += example.length();
    total += example.length();
  }
  const auto if_usual = [&](const std::map<StringId, Ns>& weights) {
    const auto [name, weight] = heaviest(weights);
    return trace[weight >= kUsualShare * total ? name : StringId::kEmpty];
  };
  found.called_operator = if_usual(operators);
  found.annotation = if_usual(annotations);
}

const LoggedEvents::Series* series_behind(const IndexedTrace& index, const Tally& tally) {
  const std::pair wanted{tally.main_thread(), tally.main_call()};
  for (const LoggedEvents::Series& series : index.events.series()) {
    if (std::pair{series.thread, series.name} == wanted) return &series;
  }
  return nullptr;
}

void add_actors(const IndexedTrace& index, const Tally& tally, Case& found) {
  std::vector<Actor>& chain = found.figures.chain;
  chain = chain_of(index, typical_example(tally));
  auto culprit = culprit_of(index, tally);
  if (!culprit) return;
  add_ranges_around(index, tally, found);
  found.figures.lines = lines_of(index, tally).top_lines();
  found.labels = labels_of(index, tally);
  if (chain.size() > 1) {
    // One wait may be too short to have been seen, but not all of them.
    LineVotes waiting(index);
    for (const auto& [stack, time] : tally.by_waiting_stack) waiting.add(stack, time);
    if (chain.front().location.empty() && waiting.fill_in(chain.front()))
      append_frames(index.trace, index.names, waiting.main_stack(), false, chain.front().stack);
  }
  found.language = index.names.process(culprit->pid).language;
  found.logged = series_behind(index, tally);
  if (found.logged != nullptr) culprit->call = found.logged->label(index.trace);
  // With no frames, the operator is the nearest thing to a function.
  if (culprit->function.empty() && found.basis != Basis::kRange && found.called_operator != culprit->call)
    culprit->function = found.called_operator;
  if (chain.empty()) chain.emplace_back();
  chain.back() = *culprit;
  found.figures.culprit = std::move(culprit);
}

// Costs that do not recur: loading a kernel, a single compilation (which may be a first use), the program's set-up, and
// the final check of its result.
bool comes_once(const IndexedTrace& index, const Case& found) {
  const Tally& tally = *found.tally;
  const StallSizes& stalls = found.figures.stalls;
  const bool prepares = found.cause == Cause::kModuleLoad || found.cause == Cause::kJitCompile;
  if (prepares && is_most_of(stalls.worst_ns, tally.lost) && stalls.count == 1) return true;
  const auto& work = found.device->device->work;
  const auto first = std::ranges::find_if(work, &GpuWork::computes);
  const auto last = std::find_if(work.rbegin(), work.rend(), std::mem_fn(&GpuWork::computes));
  Ns once = 0;
  Ns all = 0;
  for (const Tally::Example& example : tally.examples) {
    const auto next = std::ranges::lower_bound(work, example.gap.end, {}, &GpuWork::start);
    const bool loads_kernel =
        found.cause == Cause::kModuleLoad && next != work.end() && index.launches.is_first_of_its_kernel(*next);
    const bool is_outside = first != work.end() && (example.gap.end <= first->start || example.gap.start >= last->end);
    once += loads_kernel || is_outside ? example.length() : 0;
    all += example.length();
  }
  return is_most_of(once, found.cause == Cause::kModuleLoad ? all : tally.lost);
}

Case case_of(const IndexedTrace& index, const Tally& tally, const Setting& setting) {
  const uint32_t device = tally.main_device();
  Case found{.tally = &tally,
             .device = &setting.devices[device],
             .cause = tally.cause,
             .doing = tally.main(&Manner::doing),
             .basis = tally.main_basis(),
             .task = tally.main(&Manner::task),
             .link = typical_example(tally).link.kind,
             .awaits_child = awaits_child(index, tally)};
  if (tally.is_hang()) found.hang = setting.hang;
  add_actors(index, tally, found);

  const Report& summary = setting.summary;
  const Ns span = found.span =
      tally.in_warm_up() ? summary.span_ns() - summary.steady_span_ns() : summary.steady_span_ns();
  const Rhythm rhythm = rhythm_of(index.trace, tally, device, *found.device, setting.steps[device]);
  const CauseDefinition& cause = definition_of(tally.cause);
  Finding& figures = found.figures;
  figures.cause = cause.topic.id;
  figures.lost_ns = tally.lost;
  figures.gap_count = std::ssize(tally.shares);
  figures.confidence = name_of(setting.lacks_kernels ? Confidence::kLow : confidence_of(tally));
  figures.normal = !tally.is_hang() && tally.lost < cause.normal_share * span;
  figures.warm_up = tally.in_warm_up();
  figures.hang = tally.is_hang();
  figures.stalls = rhythm.sizes;
  figures.cadence = rhythm.cadence;
  if (!figures.warm_up) figures.growth = rhythm.growth;
  figures.once =
      !figures.normal && !figures.warm_up && !figures.hang && !index.trace.estimated && comes_once(index, found);
  // An import can be moved out of the loop, which gains that much in a run of this length.
  if (cause.origin != Origin::kTrace && !figures.normal && !figures.warm_up && !figures.hang &&
      (!figures.once || found.task == Task::kImport) && !found.device->device->absent && !setting.lacks_kernels &&
      tally.lost < span - (index.trace.estimated ? span / 50 : 0))
    figures.expected_gain = expected_gain_of(index, tally, *found.device, span);
  found.matters = is_worth_detail(figures, summary);
  return found;
}

}  // namespace

std::vector<Case> cases_of(const IndexedTrace& index, const std::vector<Tally>& tallies, const Setting& setting,
                           unsigned jobs) {
  std::vector<Case> cases(tallies.size());
  parallel_for(cases.size(), jobs, [&](size_t i) { cases[i] = case_of(index, tallies[i], setting); });
  // A warm-up gets no detail, but if it loses most and has no cause, the reader must learn what to record.
  if (!cases.empty() && cases[0].figures.warm_up && cases[0].cause == Cause::kUnknown) cases[0].matters = true;
  find_companions(cases, setting);
  return cases;
}

}  // namespace gapscope
