#include <fmt/core.h>

#include "analyzers/diagnose/blame/timeline.h"
#include "analyzers/diagnose/findings/advice.h"
#include "analyzers/diagnose/findings/evidence.h"
#include "analyzers/diagnose/findings/own_words.h"
#include "analyzers/report/phrases.h"
#include "collectors/support/statistics.h"

namespace gapscope {
namespace {

// Where in the program the culprit stood, weighed over a finding's longest slices.
struct Whereabouts {
  StringId own_frame{};
  StringId called_operator{};  // the outermost
  StringId annotation{};       // the innermost
  Task task = Task::kUntold;
};

// A routine slice is the whole gap, and its call may lie just beside it.
Ns moment_of(const Thread& thread, const Slice& slice) {
  Interval when = slice;
  for (const CudaCall& call : overlapping(thread.cuda_calls, {slice.start - 1, slice.end})) {
    if (call.name != slice.chain.last().call) continue;
    when = call;
    if (slice.cause != Cause::kLaunchBound) break;
  }
  return when.start + when.length() / 2;
}

Whereabouts whereabouts_of(const IndexedTrace& index, const Tally& tally) {
  const Trace& trace = index.trace;
  const ThreadId thread = tally.main_thread();
  const StringId call = tally.main_call();
  std::map<StringId, Ns> frames;
  std::map<StringId, Ns> operators;
  std::map<StringId, Ns> annotations;
  std::map<Task, Ns> tasks;
  for (const auto& example : tally.examples) {
    if (example.chain.last().thread != thread || example.chain.last().call != call) continue;
    Whereabouts here;
    for (const Range* range : index.ranges.around(thread, moment_of(trace[thread], example))) {
      const std::string& name = trace[range->name];
      if (here.own_frame == StringId::kEmpty && range->kind == RangeKind::kPythonFrame && own_python_place(name)) {
        here.own_frame = range->name;
      }
      if (range->kind == RangeKind::kOperator && name.starts_with("aten::")) here.called_operator = range->name;
      if (range->kind == RangeKind::kAnnotation && here.annotation == StringId::kEmpty) here.annotation = range->name;
      here.task = std::max(here.task, index.ranges.task_of(*range));
    }
    frames[here.own_frame] += example.length();
    operators[here.called_operator] += example.length();
    annotations[here.annotation] += example.length();
    tasks[here.task] += example.length();
  }
  const auto if_usual = [](const std::map<StringId, Ns>& weights) {
    Ns total = 0;
    for (const auto& [name, weight] : weights) total += weight;
    const auto [name, weight] = heaviest(weights);
    return weight * 3 >= total ? name : StringId::kEmpty;
  };
  return {if_usual(frames), if_usual(operators), if_usual(annotations), heaviest(tasks).first};
}

std::optional<std::string> fix_for_task(Task task, std::string_view range) {
  switch (task) {
    case Task::kLoader:
      if (range.find("SingleProcess") != std::string_view::npos) {
        return "This DataLoader has no workers, so it loads each batch while the GPU waits. Set num_workers, and "
               "pin_memory=True.";
      }
      return "Raise the DataLoader's num_workers and prefetch_factor, set persistent_workers=True, or make each sample "
             "cheaper to load.";
    case Task::kCheckpoint:
      return "Save less often, or copy the state to host memory and write it in the background "
             "(torch.distributed.checkpoint.async_save does both).";
    case Task::kCompile:
      if (!range.starts_with("Xla")) return kTorchCompileFix;
      return "Warm up with every input shape before the loop, or pad the inputs to a few shapes. In JAX, "
             "JAX_EXPLAIN_CACHE_MISSES=1 says why it compiles again.";
    case Task::kImport: return "Import the module before the loop, or run one step as a warm-up.";
    case Task::kEmptyCache: return "Do not call torch.cuda.empty_cache() in the loop: the memory is allocated again.";
    case Task::kPeerWait: return "This process waits for other ranks. Analyse all ranks' traces together to see which.";
    case Task::kQueueWait:
    case Task::kReceive: return std::string(topic_of(Cause::kInputWait).fix);
    default: return std::nullopt;
  }
}

std::optional<std::string> fix_for_operator(Cause cause, std::string_view name) {
  if (cause == Cause::kPageableCopy) {
    return "Pin the host tensors (pin_memory=True in the DataLoader, or .pin_memory()), and copy them with "
           "non_blocking=True.";
  }
  if (cause == Cause::kLaunchBound) {
    return "Give each kernel more to do (a larger batch), or launch fewer: torch.compile, with "
           "mode=\"reduce-overhead\" "
           "for CUDA graphs.";
  }
  if (cause != Cause::kSyncRoundtrip && cause != Cause::kTinyCopies) return std::nullopt;
  if (name == "aten::item" || name == "aten::is_nonzero" || name == "aten::_local_scalar_dense") {
    return "Each .item(), float() or `if` on a GPU tensor waits for the GPU. Keep running totals in a tensor, and read "
           "it every so many steps.";
  }
  if (name == "aten::to" || name == "aten::copy_") {
    return "A copy between host and GPU waits for the GPU. Copy with non_blocking=True and pinned memory, or less "
           "often.";
  }
  return fmt::format(
      "{} waits for the GPU, as operators do whose result's size depends on the data. Use a form of "
      "fixed size, such as torch.where in place of a mask.",
      name);
}

// For a finding that rests on ranges alone.
void word_range_evidence(Cause cause, Finding& finding) {
  const Actor& culprit = *finding.culprit;
  std::string& why = finding.evidence.front();
  if (culprit.call.empty()) {
    why = fmt::format("During the gaps {} is in {}.", thread_text(culprit),
                      culprit.function.empty() ? "many short operators" : "the Python code of " + culprit.function);
  }
  if (cause == Cause::kGilWait) why += " The launching thread stands still meanwhile, outside any operator.";
  if (finding.confidence == "low") why += " Only that range's name suggests the cause.";
  if (finding.chain.size() > 1 && classify_range(finding.chain[0].call) == Task::kThreadWait) {
    why += " It finishes just as the launching thread's wait ends.";
  }
}

}  // namespace

void add_what_ranges_say(const IndexedTrace& index, const Tally& tally, Finding& finding) {
  const Trace& trace = index.trace;
  if (!finding.culprit || trace[tally.main_thread()].ranges.empty()) return;
  const Whereabouts where = whereabouts_of(index, tally);
  Actor& culprit = *finding.culprit;
  const std::string& called = trace[where.called_operator];
  const bool behind_call = !called.empty() && tally.main_basis() != Basis::kRange && called != culprit.call;
  if (const auto place = own_python_place(trace[where.own_frame]); place && culprit.function.empty()) {
    culprit.function = place->function;
    culprit.location = place->location;
    if (behind_call) finding.evidence.front() += fmt::format(" The call is made by {}.", called);
  } else if (behind_call && culprit.function.empty()) {
    culprit.function = called;
  }
  finding.chain.back() = culprit;
  if (culprit.call.empty() && culprit.function.empty() && where.annotation != StringId::kEmpty) {
    const std::string inside = inside_range_text(trace[where.annotation]);
    const auto says_so = [&](const std::string& sentence) { return sentence.ends_with(inside); };
    if (std::ranges::none_of(finding.evidence, says_so)) finding.evidence.front() += " It is " + inside;
  }

  if (tally.main_basis() == Basis::kRange) word_range_evidence(tally.cause, finding);
  const Task task = std::max(where.task, classify_range(culprit.call));
  const bool by_operator = !called.empty() || (tally.cause == Cause::kLaunchBound &&
                                               index.ranges.has(tally.main_thread(), RangeKind::kOperator));
  if (const auto fix = cause_of_task(task) == tally.cause ? fix_for_task(task, culprit.call) : std::nullopt) {
    finding.fix = *fix;
    if (task == Task::kLoader) finding.title = "Waiting for the data loader";
    if (task == Task::kCheckpoint) finding.title = "Saving or loading a checkpoint";
  } else if (const auto other = by_operator ? fix_for_operator(tally.cause, called) : std::nullopt) {
    finding.fix = *other;
  } else if (culprit.call == "<built-in function collect>") {
    finding.fix =
        "The program calls gc.collect() itself. Call it less often, and call gc.freeze() once the model and "
        "data are loaded, so that it has less to look through.";
  }
}

}  // namespace gapscope
