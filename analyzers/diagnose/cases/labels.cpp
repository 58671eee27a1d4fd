#include "analyzers/diagnose/cases/labels.h"

#include <tuple>
#include <utility>

#include "analyzers/diagnose/index/timeline.h"
#include "analyzers/diagnose/names/python.h"
#include "analyzers/report/words/quantities.h"

namespace gapscope {
namespace {

std::string label_of(const Trace& trace, const Frame& frame) {
  if (frame.language == Language::kPython) return python_label(trace[frame.file], trace[frame.symbol]);
  return std::string(base_name(trace[frame.module])).append(":").append(trace[frame.symbol]);
}

void add_shares(const Trace& trace, const std::map<StackId, Ns>& stacks, std::map<std::string, double>& labels) {
  Ns total = 0;
  std::map<std::tuple<StringId, StringId, StringId>, std::pair<Ns, StackId>>
      functions;  // and the last stack that had it
  std::map<std::tuple<StringId, StringId, StringId>, const Frame*> examples;
  for (const auto& [stack, weight] : stacks) {
    total += weight;
    for (const Frame& frame : trace[stack]) {
      if (begins_forked_process(trace[frame.file], trace[frame.symbol])) break;
      auto& [time, counted] = functions[{frame.symbol, frame.module, frame.file}];
      if (std::exchange(counted, stack) != stack) time += weight;
      examples.try_emplace({frame.symbol, frame.module, frame.file}, &frame);
    }
  }
  for (const auto& [function, seen] : functions) {
    double& share = labels[label_of(trace, *examples[function])];
    share = std::max(share, share_of(seen.first, total));
  }
}

}  // namespace

std::map<std::string, double> labels_of(const IndexedTrace& index, const Tally& tally) {
  std::map<StackId, Ns> python;
  for (const auto& [place, time] : tally.by_stack) python[place.second] += time;
  std::map<StackId, Ns> native;
  for (const auto& example : tally.examples) {
    const Hop hop = example.chain.last();
    if (hop.stack != StackId::kNone) {
      native[hop.stack] += example.length();
    } else if (hop.thread != ThreadId::kNone) {
      for (const Sample& sample : samples_in(index.trace[hop.thread], example))
        native[sample.stack] += std::max(index.trace.sample_period, kMs);
    }
  }
  std::map<std::string, double> labels;
  for (const auto* stacks : {&std::as_const(python), &std::as_const(native), &tally.by_waiting_stack})
    add_shares(index.trace, *stacks, labels);
  labels.erase("");
  return labels;
}

}  // namespace gapscope
