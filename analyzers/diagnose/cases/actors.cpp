#include "analyzers/diagnose/cases/actors.h"

#include <fmt/core.h>

#include "analyzers/diagnose/index/timeline.h"
#include "collectors/support/statistics.h"

namespace gapscope {
namespace {

// A frame seen in under this share of the stacks, while the rest show nothing, would mislead.
constexpr double kLeastSeen = 0.25;

// Finds the function of the program's own that has most of the time, and its line.
class FrameVotes {
 public:
  explicit FrameVotes(const IndexedTrace& index) : index_(index) {}

  void add(StackId stack, Ns weight) {
    total_ += weight;
    const FrameId own = index_.names[stack].own_frame;
    if (own == FrameId::kNone) return;
    functions_[index_.trace[own].symbol] += weight;
    lines_[index_.trace[own].symbol][own] += weight;
  }

  // The hop's native stack or, if it is in no call, those of the CPU samples within `when`.
  void add_native(const Hop& hop, const Interval& when) {
    if (hop.call != StringId::kEmpty || hop.stack != StackId::kNone) return add(hop.stack, when.length());
    const auto samples = samples_in(index_.trace[hop.thread], when);
    for (const Sample& sample : samples) add(sample.stack, when.length() / std::ssize(samples));
  }

  bool fill_in(Actor& actor) const {
    const auto [function, weight] = heaviest(functions_);
    if (function == StringId::kEmpty || weight < kLeastSeen * total_) return false;
    const Trace& trace = index_.trace;
    const Frame& frame = trace[heaviest(lines_.at(function)).first];
    actor.function = frame.language == Language::kNative ? function_name(trace[function]) : trace[function];
    if (frame.file != StringId::kEmpty) actor.location = fmt::format("{}:{}", trace[frame.file], frame.line);
    return true;
  }

 private:
  const IndexedTrace& index_;
  Ns total_ = 0;
  std::map<StringId, Ns> functions_;
  std::map<StringId, std::map<FrameId, Ns>> lines_;
};

}  // namespace

Actor actor_of(const Trace& trace, ThreadId thread) {
  return {trace[thread].pid, trace[thread].tid, trace[trace[thread].name]};
}

Actor actor_of(const IndexedTrace& index, const Hop& hop, const Interval& when) {
  Actor actor = actor_of(index.trace, hop.thread);
  actor.call = index.trace[hop.call];
  actor.path = index.trace[hop.path];
  FrameVotes seen(index);
  index.whereabouts.visit(hop, when, [&](StackId stack, Ns weight) { seen.add(stack, weight); });
  if (seen.fill_in(actor)) return actor;
  FrameVotes native(index);
  native.add_native(hop, when);
  native.fill_in(actor);
  return actor;
}

std::vector<Actor> chain_of(const IndexedTrace& index, const Slice& slice) {
  std::vector<Actor> chain;
  for (const Hop& hop : slice.chain.hops()) chain.push_back(actor_of(index, hop, slice));
  return chain;
}

std::optional<Actor> culprit_of(const IndexedTrace& index, const Tally& tally) {
  const ThreadId thread = tally.main_thread();
  if (thread == ThreadId::kNone) return std::nullopt;
  const StringId call = tally.main_call();
  Actor actor = actor_of(index.trace, thread);
  actor.call = index.trace[call];
  FrameVotes seen(index);
  for (const auto& [place, time] : tally.by_stack) {
    if (place.first == thread) seen.add(place.second, time);
  }
  FrameVotes native(index);
  std::map<StringId, Ns> paths;
  for (const auto& example : tally.examples) {
    const Hop hop = example.chain.last();
    if (hop.thread != thread) continue;
    if (hop.call == call) native.add_native(hop, example);
    // Some calls, such as fsync under nsys, get no path where the write before them does.
    if (hop.path != StringId::kEmpty && (hop.call == call || tally.cause == Cause::kFileIo))
      paths[hop.path] += hop.call == call ? example.length() : 1;
  }
  if (!seen.fill_in(actor) && !is_routine(tally.cause)) native.fill_in(actor);
  actor.path = index.trace[heaviest(paths).first];
  return actor;
}

bool awaits_child(const IndexedTrace& index, const Tally& tally) {
  if (tally.keys.front().awaits_tool) return true;
  const auto reaps = [&](const OsCall& call) { return index.names[call] == Syscall::kChildWait; };
  Ns balance = 0;
  for (const auto& example : tally.examples) {
    if (example.cause != Cause::kInputWait || example.chain.hops().empty()) return false;
    const Thread& waiter = index.trace[example.chain.hops().front().thread];
    const bool reaped =
        std::ranges::any_of(overlapping(waiter.os_calls, {example.end - 1, example.end + kWakeLatency}), reaps);
    balance += reaped ? example.length() : -example.length();
  }
  return balance > 0;
}

const Tally::Example& typical_example(const Tally& tally) {
  const std::pair wanted{tally.main_thread(), tally.main_call()};
  // The most common length of chain, since one odd gap may have gone another way.
  std::map<size_t, Ns> lengths;
  const auto matches = [&](const Slice& slice) {
    return std::pair{slice.chain.last().thread, slice.chain.last().call} == wanted;
  };
  for (const auto& example : tally.examples) {
    if (matches(example)) lengths[example.chain.hops().size()] += example.length();
  }
  const size_t usual = heaviest(lengths).first;
  const auto found = std::find_if(tally.examples.begin(), tally.examples.end(), [&](const auto& example) {
    return matches(example) && example.chain.hops().size() == usual;
  });
  return found != tally.examples.end() ? *found : tally.examples.front();
}

std::string place_of(const Trace& trace, const Sample& sample) {
  const Frame& frame = trace[sample.stack].front();
  return frame.symbol != StringId::kEmpty ? function_name(trace[frame.symbol])
                                          : std::string(base_name(trace[frame.module]));
}

}  // namespace gapscope
