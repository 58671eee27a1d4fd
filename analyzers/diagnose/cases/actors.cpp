#include "analyzers/diagnose/cases/actors.h"

#include "analyzers/diagnose/index/timeline.h"
#include "collectors/support/statistics.h"
#include "collectors/support/text.h"

namespace gapscope {
namespace {

// The hop's native stack or, if it is in no call, those of the CPU samples within `when`.
void add_native_stacks(const Trace& trace, const Hop& hop, const Interval& when, LineVotes& votes) {
  if (hop.call != StringId::kEmpty || hop.stack != StackId::kNone) return votes.add(hop.stack, when.length());
  const auto samples = samples_in(trace[hop.thread], when);
  for (const Sample& sample : samples) votes.add(sample.stack, when.length() / std::ssize(samples));
}

// In a Python program the line is a line of Python, and the native frames only say what it calls.
void place(const IndexedTrace& index, const LineVotes& seen, const LineVotes& native, Actor& actor) {
  const StackId python = seen.main_stack();
  if (!seen.fill_in(actor)) native.fill_in(actor);
  append_frames(index.trace, index.names, native.main_stack(), python != StackId::kNone, actor.stack);
  append_frames(index.trace, index.names, python, false, actor.stack);
}

}  // namespace

Actor actor_of(const Trace& trace, ThreadId thread) {
  return {trace[thread].pid, trace[thread].tid, trace[trace[thread].name]};
}

Actor actor_of(const IndexedTrace& index, const Hop& hop, const Interval& when) {
  Actor actor = actor_of(index.trace, hop.thread);
  actor.call = index.trace[hop.call];
  actor.path = index.trace[hop.path];
  LineVotes seen(index);
  index.whereabouts.visit(hop, when, [&](StackId stack, Ns weight) { seen.add(stack, weight); });
  LineVotes native(index);
  add_native_stacks(index.trace, hop, when, native);
  place(index, seen, native, actor);
  return actor;
}

LineVotes lines_of(const IndexedTrace& index, const Tally& tally) {
  LineVotes votes(index);
  for (const auto& [place, time] : tally.by_stack) votes.add(place.second, time);
  return votes;
}

ThreadId thread_on_main_line(const IndexedTrace& index, const Tally& tally) {
  const auto line_of = [&](StackId stack) { return index.trace.stacks.innermost(index.names[stack].own); };
  const FrameId main = line_of(lines_of(index, tally).main_stack());
  std::map<ThreadId, Ns> threads;
  for (const auto& [place, time] : tally.by_stack) {
    if (main != FrameId::kNone && line_of(place.second) == main) threads[place.first] += time;
  }
  return threads.empty() ? ThreadId::kNone : heaviest(threads).first;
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
  LineVotes native(index);
  std::map<StringId, Ns> paths;
  for (const auto& example : tally.examples) {
    const Hop hop = example.chain.last();
    if (hop.thread != thread) continue;
    if (hop.call == call && !is_routine(tally.cause)) add_native_stacks(index.trace, hop, example, native);
    // Some calls, such as fsync under nsys, get no path where the write before them does.
    if (hop.path != StringId::kEmpty && (hop.call == call || tally.cause == Cause::kFileIo))
      paths[hop.path] += hop.call == call ? example.length() : 1;
  }
  place(index, lines_of(index, tally), native, actor);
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
