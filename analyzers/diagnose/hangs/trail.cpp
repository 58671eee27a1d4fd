#include "analyzers/diagnose/hangs/trail.h"

namespace gapscope {
namespace {

using Kind = Tie::Kind;
using State = Standing::State;

constexpr size_t kLongestTrail = 64;

// Where several threads could end a wait, the most suspect is followed. One that is at work outranks one that is stuck,
// since it may yet deliver.
enum class Suspicion : uint8_t { kNone, kEnded, kWaitsInOwnCode, kStuck, kDied, kAtWork, kStopped };

Suspicion suspicion_of(const IndexedTrace& index, const Standing& standing, const std::optional<Tie>& tie) {
  if (tie && tie->kind == Kind::kDeadChild) return tie->status != 0 ? Suspicion::kDied : Suspicion::kEnded;
  const Thread& thread = index.trace[standing.hop.thread];
  const bool python = index.names.process(thread.pid).language == Language::kPython;
  const bool own = !python || runs_own_code(index, standing);
  // A heartbeat sleeps again and again, and has nothing to do with the wait.
  const bool beats = standing.retries && (!tie || thread.tid != thread.pid);
  switch (standing.state) {
    // A stop holds the whole process, for which its main thread stands.
    case State::kStopped: return thread.tid == thread.pid ? Suspicion::kStopped : Suspicion::kStuck;
    case State::kAtWork:
      return standing.python != StackId::kNone || !python || index.names.runs_backward(standing.hop.thread)
                 ? Suspicion::kAtWork
                 : Suspicion::kNone;
    case State::kSpinning:
    case State::kAwaitsGpu: return Suspicion::kStuck;
    case State::kSleeping: return own && !beats ? Suspicion::kStuck : Suspicion::kNone;
    case State::kBlocked:
      if (!waits_for_work(index, standing))
        return own || std::ranges::any_of(standing.ties, &Tie::is_lock) || standing.tie(Kind::kReader) != nullptr
                   ? Suspicion::kStuck
                   : Suspicion::kNone;
      return python && own && tie ? Suspicion::kWaitsInOwnCode : Suspicion::kNone;
    default: return Suspicion::kNone;
  }
}

std::optional<size_t> place_in(const Trail& trail, const auto& is_it) {
  const auto found = std::ranges::find_if(trail.stops, [&](const Trail::Stop& stop) { return is_it(stop.hop.thread); });
  return found != trail.stops.end() ? std::optional<size_t>(found - trail.stops.begin()) : std::nullopt;
}

}  // namespace

bool waits_for_work(const IndexedTrace& index, const Standing& standing) {
  if (std::ranges::any_of(standing.ties, [](const Tie& tie) { return tie.is_lock() || tie.kind == Kind::kReader; }))
    return false;
  if (standing.tie(Kind::kCaller) != nullptr) return true;
  if (standing.python == StackId::kNone) {
    const Syscall kind = index.names.syscall_of(standing.hop.call);
    return kind == Syscall::kPoll || kind == Syscall::kCondition || kind == Syscall::kSemaphore ||
           kind == Syscall::kSuspend;
  }
  return stands_in(index.trace, standing,
                   {"queue.py:get", "*/queues.py:get", "threading.py:wait", "multiprocessing/connection.py:*",
                    "selectors.py:select", "zmq/*"}) ||
         (stands_in(index.trace, standing, {"concurrent/futures/thread.py:_worker"}) &&
          !runs_own_code(index, standing));
}

const Standing& Trails::standing(ThreadId thread) {
  const auto known = standings_.find(thread);
  return known != standings_.end() ? known->second : standings_[thread] = standing_of(index_, thread, window_);
}

// A tie that leads to exactly one thread.
std::optional<Tie> Trails::sure_tie(const Standing& waiter, const Trail& trail) const {
  const Trace& trace = index_.trace;
  std::vector<Tie> ties;
  for (const Tie& tie : waiter.ties) {
    if (tie.is_lock()) return tie;
    // A forked child has its parent's end of a pipe too.
    if (tie.kind == Kind::kEnd || (tie.kind == Kind::kReader && trace[tie.other].pid != trace[waiter.hop.thread].pid))
      ties.push_back(tie);
  }
  for (Tie& tie : ties) {
    const auto reader = place_in(
        trail, [&](ThreadId one) { return tie.kind == Kind::kReader && trace[one].pid == trace[tie.other].pid; });
    if (reader) return Tie{tie.time, tie.kind, trail.stops[*reader].hop.thread};
  }
  return ties.size() == 1 ? std::optional(ties.front()) : std::nullopt;
}

// The threads that could end the wait, in processes that have not been searched yet.
std::vector<Trails::Lead> Trails::leads_of(ThreadId waiter, std::set<int64_t>& searched) {
  const Trace& trace = index_.trace;
  const Standing& waiting = standing(waiter);
  std::vector<Lead> leads;
  const auto search = [&](int64_t pid, std::optional<Tie> tie) {
    if (!searched.insert(pid).second) return;
    for (const ThreadId thread : index_.names.process(pid).threads) {
      if (index_.names[thread] == Role::kProgram && !only_runs_notebook(trace, standing(thread)))
        leads.push_back({thread, tie});
    }
  };
  const Syscall kind = index_.names.syscall_of(waiting.hop.call);
  const bool on_futex = kind == Syscall::kCondition || kind == Syscall::kSemaphore;
  for (const Tie& tie : waiting.ties) {
    if (tie.kind == Kind::kDeadChild && (waits_for_work(index_, waiting) || kind == Syscall::kRead))
      leads.push_back({tie.other, tie});
    if ((tie.is_stream() || tie.kind == Kind::kEnd) && trace[tie.other].pid != trace[waiter].pid)
      search(trace[tie.other].pid, tie);
  }
  if (on_futex || waits_for_work(index_, waiting)) search(trace[waiter].pid, std::nullopt);
  if (on_futex && stands_in(trace, waiting, {"multiprocessing/synchronize.py:*", "multiprocessing/queues.py:put"})) {
    for (const Process& process : trace.processes) search(process.pid, std::nullopt);
  }
  return leads;
}

// Breadth first, through helpers that only pass things on.
std::vector<Trails::Lead> Trails::way_to_suspect(const Trail& trail) {
  std::set<int64_t> searched;
  // A process that is waiting itself will not be the one that answers.
  for (const Trail::Stop& stop : trail.stops) {
    if (const int64_t pid = index_.trace[stop.hop.thread].pid; pid != index_.trace[trail.far_end().hop.thread].pid)
      searched.insert(pid);
  }
  std::vector<Lead> found{{trail.far_end().hop.thread}};
  std::pair<Suspicion, size_t> best{Suspicion::kNone, 0};
  for (size_t i = 0; i < found.size(); ++i) {
    const Standing& one = standing(found[i].thread);
    const Suspicion suspicion = i > 0 ? suspicion_of(index_, one, found[i].tie) : Suspicion::kNone;
    if (suspicion > best.first) best = {suspicion, i};
    if (one.state != State::kBlocked || suspicion > Suspicion::kWaitsInOwnCode ||
        (i > 0 && one.python == StackId::kNone))
      continue;
    for (Lead lead : leads_of(found[i].thread, searched)) {
      lead.from = i;
      if (!place_in(trail, [&](ThreadId stop) { return stop == lead.thread; })) found.push_back(lead);
    }
  }
  std::vector<Lead> way;
  for (size_t i = best.second; i > 0; i = found[i].from) way.insert(way.begin(), found[i]);
  return way;
}

Trail Trails::from(ThreadId thread) {
  Trail trail{{{standing(thread)}}};
  while (trail.far_end().state == State::kBlocked && trail.far_end().tie(Kind::kCaller) == nullptr &&
         trail.stops.size() < kLongestTrail) {
    const std::optional<Tie> tie = sure_tie(trail.far_end(), trail);
    const std::vector<Lead> way = tie ? std::vector<Lead>{{tie->other, tie}} : way_to_suspect(trail);
    if (way.empty()) break;
    for (const Lead& lead : way) {
      trail.stops.back().onward = lead.tie;
      trail.cycle_start = place_in(trail, [&](ThreadId stop) { return stop == lead.thread; });
      if (trail.cycle_start || lead.thread == ThreadId::kNone) return trail;
      trail.stops.push_back({standing(lead.thread)});
      if (lead.tie && lead.tie->kind == Kind::kDeadChild) trail.stops.back().state = State::kDead;
    }
  }
  return trail;
}

}  // namespace gapscope
