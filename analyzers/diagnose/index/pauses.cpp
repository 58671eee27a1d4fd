#include "analyzers/diagnose/index/pauses.h"

#include "analyzers/diagnose/index/timeline.h"

namespace gapscope {
namespace {

// Where two overlap, the earlier one keeps the time.
void flatten(Pauses::List& list) {
  sort_nearly_sorted(list.begin(), list.end(), [](const auto& a, const auto& b) { return a.start < b.start; });
  Ns reached = -kForever;
  for (auto& pause : list) {
    pause.start = std::max(pause.start, reached);
    reached = std::max(reached, pause.end);
  }
  std::erase_if(list, [](const auto& pause) { return pause.empty(); });
}

// A stop shows on at least this many threads. A few may be in calls that a signal does not wake.
constexpr size_t kFewestStopped = 3;
constexpr double kMostUnwoken = 0.125;  // of the process's threads, beside one
constexpr size_t kStoppedForEachUnwoken = 4;

// A stop signal briefly wakes every thread at both ends, even the driver's, which no collector touches.
bool stops_everyone(const Trace& trace, const Names& names, const std::vector<ThreadId>& threads,
                    const Interval& stop) {
  constexpr double kLoosestEnds = 1.0 / 3;  // of a short stop, so that its two ends stay apart
  const Ns tolerance = std::min<Ns>(kWakeLatency, kLoosestEnds * stop.length());
  const auto coincides = [&](const Interval& other) {
    return std::abs(other.start - stop.start) <= tolerance && std::abs(other.end - stop.end) <= tolerance;
  };
  bool interrupts = false;  // otherwise the program's threads waited of their own accord, beside a helper's timer
  size_t matching = 0;
  size_t others = 0;
  for (const ThreadId id : threads) {
    const OffCpu* off = event_at(trace[id].off_cpu, middle_of(stop));
    if (off == nullptr) return false;
    const bool maybe_not_alive = off->cpu_left < 0 || off->cpu_resumed < 0;
    if (coincides(*off)) {
      ++matching;
      const OsCall* call = event_at(trace[id].os_calls, middle_of(stop));
      interrupts = interrupts || (names[id] == Role::kProgram && (call == nullptr || !coincides(*call)));
    } else if (!maybe_not_alive) {
      if (++others > 1 + kMostUnwoken * threads.size()) return false;
    }
  }
  return interrupts && matching >= kFewestStopped && matching >= kStoppedForEachUnwoken * others;
}

// Every thread shows a stop, so it is enough to try the stretches of the longest-lived helper thread.
Pauses::List infer_stops(const Trace& trace, const Names& names, int64_t pid) {
  std::vector<ThreadId> threads;
  const Thread* witness = nullptr;
  const auto life = [](const Thread& thread) { return thread.off_cpu.back().start - thread.off_cpu.front().end; };
  for (const ThreadId id : names.process(pid).threads) {
    if (trace[id].off_cpu.empty()) continue;
    threads.push_back(id);
    const bool helper = names[id] != Role::kProgram;
    if (helper && (witness == nullptr || life(trace[id]) > life(*witness))) witness = &trace[id];
  }
  Pauses::List stops;
  if (witness == nullptr) return stops;
  for (const OffCpu& off : witness->off_cpu) {
    const bool whole = off.cpu_left >= 0 && off.cpu_resumed >= 0;
    if (whole && off.length() >= kShortestStall && stops_everyone(trace, names, threads, off)) {
      stops.push_back({{off, PauseKind::kStopped}, true});
    }
  }
  return stops;
}

}  // namespace

Pauses::Lists Pauses::sorted_out(const std::vector<Pause>& stated, List inferred) {
  Lists lists{std::move(inferred)};
  lists.holding.reserve(lists.holding.size() + stated.size());
  for (const Pause& pause : stated) {
    (pause.kind == PauseKind::kThrottled ? lists.throttling : lists.holding).push_back({pause});
  }
  flatten(lists.holding);
  flatten(lists.throttling);

  return lists;
}

Pauses::Pauses(const Trace& trace, const Names& names) {
  std::map<int64_t, size_t> index_of;
  for (const Process& process : trace.processes) {
    index_of[process.pid] = processes_.size();
    const bool states_stops = std::any_of(process.pauses.begin(), process.pauses.end(),
                                          [](const Pause& pause) { return pause.kind == PauseKind::kStopped; });
    processes_.push_back(sorted_out(process.pauses, states_stops ? List{} : infer_stops(trace, names, process.pid)));
  }
  for (const Thread& thread : trace.threads) {
    threads_.push_back(sorted_out(thread.pauses, {}));
    process_index_.push_back(index_of.at(thread.pid));
    if (std::ranges::count(thread.pauses, PauseKind::kCollection, &Pause::kind) > 0) under_gil_.insert(thread.pid);
  }
}

}  // namespace gapscope
