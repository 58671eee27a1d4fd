#include "analyzers/diagnose/index/wait_table.h"

#include "analyzers/diagnose/index/timeline.h"

namespace gapscope {

// A wait with a short timeout is made again and again, and belongs to whoever ends the last of the run.
const WaitEdge* WaitTable::edge_of(const Wait& wait) const {
  constexpr ptrdiff_t kMostRetries = 1000;
  const auto& edges = trace_[wait.thread].edges;
  const WaitEdge* first = longest_in(edges, wait);
  if (first == nullptr || !mostly_within(wait, *first)) return nullptr;
  const WaitEdge* const last = first + std::min(kMostRetries, &edges.back() - first);
  const WaitEdge* edge = first;
  const auto is_retried = [&] {
    return edge->object != 0 && edge[1].object == edge->object && edge[1].start - edge->end < kWakeLatency &&
           overlapping(trace_[wait.thread].cuda_calls, {edge->end, edge[1].start}).empty();
  };
  while (edge->by == ThreadId::kNone && edge != last && is_retried()) ++edge;
  return edge;
}

std::optional<Wake> WaitTable::waker_of(const Wait& wait, const Chain& waiting) const {
  const WaitEdge* edge = edge_of(wait);
  if (edge == nullptr) {
    if (const auto tied = tied_to(wait, waiting)) return tied;
    const bool coarse = trace_.waits_are_sampled && wait.call != nullptr && waits_for_thread(names_[*wait.call]) &&
                        !trace_[wait.thread].sightings.empty();
    return coarse ? likely_waker(wait, waiting) : lined_up_.waker_of(wait, waiting);
  }
  if (edge->by == ThreadId::kNone || edge->by == wait.thread || waiting.contains(edge->by)) return std::nullopt;
  const bool polls = wait.call != nullptr && names_[*wait.call] == Syscall::kSleep;
  const bool goes_on = polls || edge->start >= wait.end || trace_.is_unended(wait);
  const Ns release = goes_on ? wait.end : lined_up_.release_by(edge->by, wait);
  return Wake{edge->by,
              release,
              {Link::Kind::kStated, wait.end - release},
              Confidence::kHigh,
              edge->kind == WaitEdge::Kind::kUnlocked};
}

Ns WaitTable::woken_by(const Wait& wait) const {
  const WaitEdge* edge = edge_of(wait);
  if (edge == nullptr || edge->by == ThreadId::kNone || edge->start >= wait.end || trace_.is_unended(wait))
    return wait.end;
  const Ns resumed = resume_time(trace_[wait.thread], wait);
  const OffCpu* off = event_at(trace_[edge->by].off_cpu, resumed - 1);
  return off != nullptr && off->start > wait.start && resumed - off->start >= kWakeLatency ? off->start : wait.end;
}

std::optional<Wake> WaitTable::waker_or_child(const Wait& wait, const Chain& waiting) const {
  const Syscall kind = wait.call != nullptr ? names_[*wait.call] : Syscall::kOther;
  const bool sleeps = kind == Syscall::kSleep;
  const auto waker = sleeps ? recorded(wait, waiting) : waker_of(wait, waiting);
  auto child = children_.filling(wait, waiting);
  if (!child) return waker;
  if (waker) {
    if (trace_[waker->thread].pid != trace_[child->thread].pid) return waker;
    return Wake{waker->thread, waker->release, child->link, waker->confidence};
  }
  if (waits_for_data(kind) || kind == Syscall::kChildWait) return child;
  // That it polls for the child's end is only likely.
  child->confidence = Confidence::kMedium;
  return sleeps || (wait.call != nullptr && names_.is_timed(*wait.call)) ? child : std::nullopt;
}

std::optional<Wake> WaitTable::find(const Wait& wait, const Chain& waiting) const {
  switch (wait.awaited) {
    case Awaited::kWake: return waker_or_child(wait, waiting);
    case Awaited::kStart: {
      const WaitEdge* birth = trace_[wait.thread].birth();
      if (birth == nullptr || wait.start >= birth->end || waiting.contains(birth->by)) return std::nullopt;
      return Wake{birth->by, birth->end, {Link::Kind::kStarted}};
    }
    case Awaited::kGil: return gil_holder(wait);
    case Awaited::kDriverLock: return rival_in_driver(wait, waiting);
    case Awaited::kTeam: return last_of_team(wait, waiting);
    case Awaited::kPythonLock: return python_finisher(wait, waiting);
    case Awaited::kRunner: return lined_up_.finisher(wait);
  }
  return std::nullopt;
}

}  // namespace gapscope
