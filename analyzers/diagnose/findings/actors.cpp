#include "analyzers/diagnose/findings/actors.h"

#include "analyzers/diagnose/blame/timeline.h"
#include "collectors/support/statistics.h"

namespace gapscope {
namespace {

// Weighs the program's own frames.
class FrameVotes {
 public:
  FrameVotes(const Trace& trace, const Names& names) : trace_(trace), names_(names) {}

  void add(const Hop& hop, const Interval& when) {
    if (hop.call != StringId::kEmpty || hop.stack != StackId::kNone) return add(hop.stack, when.length());
    const auto samples = samples_in(trace_[hop.thread], when);
    for (const Sample& sample : samples) add(sample.stack, when.length() / std::ssize(samples));
  }

  void fill_in(Actor& actor) const {
    const auto [symbol, weight] = heaviest(symbols_);
    // A frame seen in a few samples, while the rest show nothing, would mislead.
    if (symbol == StringId::kEmpty || weight * 4 < total_) return;
    actor.function = function_name(trace_[symbol]);
    actor.location = trace_[heaviest(locations_.at(symbol)).first];
  }

 private:
  void add(StackId stack, Ns weight) {
    total_ += weight;
    if (const Frame* frame = names_[stack].own_frame) {
      symbols_[frame->symbol] += weight;
      locations_[frame->symbol][frame->location] += weight;
    }
  }

  const Trace& trace_;
  const Names& names_;
  Ns total_ = 0;
  std::map<StringId, Ns> symbols_;
  std::map<StringId, std::map<StringId, Ns>> locations_;
};

}  // namespace

Actor actor_of(const Trace& trace, ThreadId thread) {
  return {trace[thread].pid, trace[thread].tid, trace[trace[thread].name]};
}

Actor actor_of(const Trace& trace, const Names& names, const Hop& hop, const Interval& when) {
  Actor actor = actor_of(trace, hop.thread);
  actor.call = trace[hop.call];
  actor.path = trace[hop.path];
  FrameVotes votes(trace, names);
  votes.add(hop, when);
  votes.fill_in(actor);
  return actor;
}

std::vector<Actor> chain_of(const IndexedTrace& index, const Slice& slice) {
  std::vector<Actor> chain;
  for (const Hop& hop : slice.chain.hops()) chain.push_back(actor_of(index.trace, index.names, hop, slice));
  return chain;
}

std::optional<Actor> culprit_of(const IndexedTrace& index, const Tally& tally) {
  const ThreadId thread = tally.main_thread();
  if (thread == ThreadId::kNone) return std::nullopt;
  const StringId call = tally.main_call();
  Actor actor = actor_of(index.trace, thread);
  actor.call = index.trace[call];
  FrameVotes votes(index.trace, index.names);
  std::map<StringId, Ns> paths;
  for (const auto& example : tally.examples) {
    const Hop hop = example.chain.last();
    if (hop.thread != thread) continue;
    if (hop.call == call) votes.add(hop, example);
    // Some calls, such as fsync under nsys, get no path where the write before them does.
    if (hop.path != StringId::kEmpty && (hop.call == call || tally.cause == Cause::kFileIo))
      paths[hop.path] += hop.call == call ? example.length() : 1;
  }
  if (!is_routine(tally.cause)) votes.fill_in(actor);
  actor.path = index.trace[heaviest(paths).first];
  return actor;
}

bool awaits_child(const IndexedTrace& index, const Tally& tally) {
  if (tally.keys.front().lead == Basis::kChild) return true;
  const auto reaps = [&](const OsCall& call) { return index.names[call] == Syscall::kChildWait; };
  Ns balance = 0;
  for (const auto& example : tally.examples) {
    if (example.cause != Cause::kInputWait || example.chain.hops().empty()) return false;
    const Thread& waiter = index.trace[example.chain.hops().front().thread];
    const bool reaped = std::ranges::any_of(overlapping(waiter.os_calls, {example.end - 1, example.end + kMs}), reaps);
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
