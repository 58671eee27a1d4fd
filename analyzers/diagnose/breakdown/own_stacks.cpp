#include "analyzers/diagnose/breakdown/own_stacks.h"

#include <tuple>

#include "analyzers/diagnose/cases/lines.h"
#include "analyzers/diagnose/index/timeline.h"
#include "analyzers/report/words/quantities.h"

namespace gapscope {
namespace {

constexpr size_t kMostStacks = 16;
constexpr size_t kMostOwnFrames = 12;
constexpr double kLeastStackShare = 0.005;

// A tally weighs Python stacks in all its gaps. Native ones are known for its longest slices.
std::map<StackId, Ns> weighed_stacks(const Trace& trace, const Tally& tally) {
  std::map<StackId, Ns> weights;
  for (const auto& [place, time] : tally.by_stack) weights[place.second] += time;
  if (!weights.empty() || is_routine(tally.cause)) return weights;
  for (const Tally::Example& example : tally.examples) {
    const Hop hop = example.chain.last();
    const bool in_call = hop.thread == ThreadId::kNone || hop.call != StringId::kEmpty || hop.stack != StackId::kNone;
    const auto samples = in_call ? std::span<const Sample>() : samples_in(trace[hop.thread], example);
    if (samples.empty()) weights[hop.stack] += example.length();
    for (const Sample& sample : samples) weights[sample.stack] += example.length() / std::ssize(samples);
  }
  return weights;
}

// A stack without its libraries. Each frame is given as the stack that it tops.
struct OwnPath {
  std::vector<StackId> frames;
  StackId callee = StackId::kNone;
};

OwnPath own_path_of(const IndexedTrace& index, StackId stack) {
  const auto& stacks = index.trace.stacks;
  OwnPath path;
  const StackId innermost = index.names[stack].own;
  for (; stack != innermost && stack != StackId::kNone; stack = stacks.callers(stack)) path.callee = stack;
  // The library that started the program, such as multiprocessing, is no part of it.
  const auto is_program = [&](StackId own) {
    return own != StackId::kNone && index.names[own].program_package == index.names[innermost].program_package;
  };
  for (StackId own = innermost; is_program(own) && path.frames.size() < kMostOwnFrames;
       own = index.names[stacks.callers(own)].own_for_callees)
    path.frames.push_back(own);
  return path;
}

StackFrame top_frame_of(const IndexedTrace& index, StackId stack) {
  std::vector<StackFrame> frames;
  append_frames(index.trace, index.names, stack, false, frames);
  return frames.front();
}

}  // namespace

std::vector<StackShare> own_stacks_of(const IndexedTrace& index, const Tally& tally) {
  const Trace& trace = index.trace;
  // Frames on one line are one, whatever their addresses.
  using Key = std::pair<std::vector<std::tuple<StringId, StringId, uint32_t>>, StringId>;
  std::map<Key, std::pair<OwnPath, Ns>> paths;
  Ns total = 0;
  for (const auto& [stack, weight] : weighed_stacks(trace, tally)) {
    total += weight;
    OwnPath path = own_path_of(index, stack);
    if (path.frames.empty()) continue;
    Key key{{}, path.callee != StackId::kNone ? trace[path.callee].front().symbol : StringId::kEmpty};
    for (const StackId own : path.frames) {
      const Frame& frame = trace[own].front();
      key.first.emplace_back(frame.symbol, frame.file, frame.line);
    }
    paths.try_emplace(std::move(key), std::move(path), 0).first->second.second += weight;
  }
  std::vector<StackShare> shares;
  for (const auto& [key, entry] : paths) {
    const auto& [path, weight] = entry;
    if (share_of(weight, total) < kLeastStackShare) continue;
    StackShare& share = shares.emplace_back(StackShare{.share = share_of(weight, total)});
    for (const StackId own : path.frames) share.frames.push_back(top_frame_of(index, own));
    if (path.callee != StackId::kNone) share.callee = top_frame_of(index, path.callee).function;
  }
  std::ranges::stable_sort(shares, std::greater(), &StackShare::share);
  shares.resize(std::min(shares.size(), kMostStacks));
  return shares;
}

}  // namespace gapscope
