#include "analyzers/diagnose/hangs/standing.h"

#include <set>

#include "analyzers/diagnose/index/timeline.h"
#include "analyzers/diagnose/names/python.h"
#include "collectors/support/text.h"

namespace gapscope {
namespace {

using State = Standing::State;

// Of the window, or of a thread's sightings.
constexpr double kNearlyAll = 0.9;
// Calls that are seen from outside have holes between them.
constexpr double kMostlyAsleep = 0.7;

std::span<const Tie> ties_within(const Thread& thread, const Interval& time) {
  return {std::ranges::lower_bound(thread.ties, time.start, {}, &Tie::time),
          std::ranges::upper_bound(thread.ties, time.end, {}, &Tie::time)};
}

// The latest first. Ties are sampled about once a second.
std::vector<Tie> last_ties(const Thread& thread, const Interval& time) {
  constexpr Ns kFresh = 3 * kSecond / 2;
  const auto all = ties_within(thread, time);
  const auto names_holder = [](const Tie& tie) { return tie.is_lock() && tie.other != ThreadId::kNone; };
  std::vector<Tie> ties;
  for (auto tie = all.rbegin(); tie != all.rend() && all.back().time - tie->time < kFresh; ++tie) {
    const auto outdates_it = [&](const Tie& later) {
      return (later.kind == tie->kind && later.other == tie->other) || (names_holder(later) && tie->is_lock());
    };
    if (std::ranges::none_of(ties, outdates_it)) ties.push_back(*tie);
  }
  // A sample of a process that is dying finds no holder.
  std::stable_partition(ties.begin(), ties.end(), names_holder);
  return ties;
}

bool stays_put(const Thread& thread, const Interval& window, StackId stack) {
  const auto seen = overlapping(thread.sightings, window);
  return std::ranges::count(seen, stack, &Sighting::stack) >= kNearlyAll * seen.size();
}

// Data would come at odd moments, but a timeout is always as long.
bool are_timeouts(std::span<const OsCall> calls) {
  constexpr double kMostUneven = 0.25;
  // The window cuts the first and the last.
  if (calls.size() <= 3) return true;
  const auto whole = calls.subspan(1, calls.size() - 2);
  std::vector<Ns> lengths;
  for (const OsCall& call : whole) lengths.push_back(call.length());
  std::ranges::sort(lengths);
  const Ns total = std::reduce(lengths.begin(), lengths.end());
  Ns shorter = 0;
  const Ns usual = *std::ranges::find_if(lengths, [&](Ns length) { return (shorter += length) >= total / 2; });
  Ns even = 0;
  for (const OsCall& call : whole)
    even += std::abs(call.length() - usual) <= std::max<Ns>(kMostUneven * usual, 2 * kMs) ? call.length() : 0;
  return is_most_of(even, total);
}

// A few lines of Python, all within one `while` and what that calls.
bool runs_open_loop(const IndexedTrace& index, std::span<const Sighting> seen) {
  constexpr size_t kMostLines = 8;
  std::set<StackId> places;
  size_t looping = 0;
  for (const Sighting& one : seen) {
    const StackId own = index.names[one.stack].own;
    places.insert(own);
    if (own == StackId::kNone) continue;
    const StackId caller = index.trace.stacks.callers(own);
    const Frame& frame = index.trace[own].front();
    const bool called_by_loop = caller != StackId::kNone && index.trace[caller].front().in_open_loop &&
                                index.trace[caller].front().file == frame.file;
    looping +=
        frame.in_open_loop || frame.line == 0 || (called_by_loop && seen.front().stack != seen.back().stack) ? 1 : 0;
  }
  return places.size() <= kMostLines && looping >= kNearlyAll * seen.size();
}

bool spins(const IndexedTrace& index, const Thread& thread, const Interval& window) {
  constexpr ptrdiff_t kFewestRepeats = 2;
  if (covered(thread.os_calls, window) +
          covered(index.pauses.of_thread(static_cast<ThreadId>(&thread - index.trace.threads.data())), window) >
      (1 - kNearlyAll) * window.length())
    return false;
  if (const auto seen = overlapping(thread.sightings, window); !seen.empty()) return runs_open_loop(index, seen);
  return std::ranges::count_if(samples_in(thread, window), &Sample::repeats) >= kFewestRepeats;
}

// A poll does next to nothing between its sleeps, or else is in a `while` loop with no deadline.
bool works_between_sleeps(const IndexedTrace& index, const Thread& thread, const Interval& window, StackId python) {
  constexpr double kLeastWork = 0.005;  // of the time
  const StackId own = index.names[python].own;
  return own != StackId::kNone && !index.trace[own].front().in_open_loop &&
         time_on_cpu(thread, window) >= kLeastWork * window.length();
}

State state_in_calls(const IndexedTrace& index, const Thread& thread, const Interval& window, Standing& standing) {
  const auto calls = overlapping(thread.os_calls, window);
  const OsCall& longest = *longest_in(thread.os_calls, window);
  const Syscall kind = index.names[longest];
  standing.hop = hop_in(standing.hop.thread, longest);
  standing.ties = last_ties(thread, hull(window, longest));
  standing.retries = overlap(longest, window) < kNearlyAll * window.length();
  if (kind == Syscall::kSleep)
    return standing.retries && works_between_sleeps(index, thread, window, standing.python) ? State::kAtWork
                                                                                            : State::kSleeping;
  // The kernel itself tries again to reach a file's server.
  const std::string& name = index.trace[longest.name];
  const bool finds_file = (name == "open" || name.starts_with("stat")) && calls.front().path == calls.back().path;
  const bool may_time_out = kind == Syscall::kPoll || waits_for_thread(kind) || finds_file;
  return !standing.retries || (may_time_out && stays_put(thread, window, standing.python) && are_timeouts(calls))
             ? State::kBlocked
             : State::kAtWork;
}

void for_each_own_process_frame(const Trace& trace, StackId stack, const auto& visit) {
  for (; stack != StackId::kNone; stack = trace.stacks.callers(stack)) {
    const Frame& frame = trace[stack].front();
    if (begins_forked_process(trace[frame.file], trace[frame.symbol])) return;
    visit(stack, frame);
  }
}

}  // namespace

Standing standing_of(const IndexedTrace& index, ThreadId id, const Interval& window) {
  const Thread& thread = index.trace[id];
  Standing standing{.hop = {id}};
  standing.python = index.whereabouts.stack_of(standing.hop, window);
  const auto* pause = longest_in(index.pauses.of_process(id), window);
  const CudaCall* sync = thread.cuda_calls.empty() ? nullptr : &thread.cuda_calls.back();
  if (pause != nullptr && pause->kind == PauseKind::kStopped &&
      overlap(*pause, window) >= kMostlyAsleep * window.length() &&
      pause->end >= window.end - (1 - kNearlyAll) * window.length()) {
    standing.state = State::kStopped;
  } else if (sync != nullptr && index.trace.is_unended(*sync) && mostly_within(window, *sync)) {
    standing.state = State::kAwaitsGpu;
    standing.hop = hop_in(index.trace, id, *sync);
  } else if (covered(thread.os_calls, window) >= std::max<Ns>(1, kMostlyAsleep * window.length())) {
    standing.state = state_in_calls(index, thread, window, standing);
  } else if (spins(index, thread, window)) {
    standing.state = State::kSpinning;
  } else if (time_on_cpu(thread, window) >= (1 - kNearlyAll) * window.length() || !samples_in(thread, window).empty() ||
             !stays_put(thread, window, standing.python)) {
    standing.state = State::kAtWork;
  }
  return standing;
}

bool stands_in(const Trace& trace, const Standing& standing, std::initializer_list<const char*> patterns) {
  bool found = false;
  for_each_own_process_frame(trace, standing.python, [&](StackId, const Frame& frame) {
    const std::string label = python_label(trace[frame.file], trace[frame.symbol]);
    found = found || std::ranges::any_of(patterns, [&](const char* pattern) { return matches(pattern, label); });
  });
  return found;
}

bool runs_own_code(const IndexedTrace& index, const Standing& standing) {
  bool found = false;
  for_each_own_process_frame(index.trace, standing.python, [&](StackId stack, const Frame&) {
    found = found || stack == index.names[standing.python].own;
  });
  return found;
}

bool only_runs_notebook(const Trace& trace, const Standing& standing) {
  bool has_own = false;
  for_each_own_process_frame(trace, standing.python, [&](StackId, const Frame& frame) {
    has_own = has_own || origin_of(trace[frame.file]).kind == PythonOrigin::Kind::kOwn;
  });
  return !has_own && stands_in(trace, standing, {"ipykernel/*"});
}

}  // namespace gapscope
