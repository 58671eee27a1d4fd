#include "analyzers/diagnose/findings/hang_words.h"

#include <fmt/core.h>
#include <sys/wait.h>

#include "analyzers/diagnose/cases/actors.h"
#include "analyzers/diagnose/index/timeline.h"
#include "analyzers/report/phrases.h"
#include "analyzers/report/words/quantities.h"
#include "collectors/model/collectives.h"

namespace gapscope {
namespace {

using State = Standing::State;
using Verdict = Standstill::Verdict;

const char* verb_for(State state) {
  switch (state) {
    case State::kUnseen: return "shows no activity";
    case State::kAtWork: return "is working";
    case State::kBlocked: return "is blocked";
    case State::kSleeping: return "sleeps";
    case State::kSpinning: return "spins in a loop with no visible progress";
    case State::kAwaitsGpu: return "waits for the GPU";
    case State::kStopped: return "is stopped";
    case State::kDead: return "has ended";
  }
  return "";
}

// With no full stop.
std::string state_text(const IndexedTrace& index, const Standing& standing, const Interval& window) {
  const Actor actor = actor_of(index, standing.hop, window);
  const std::string doing = doing_text(actor);
  const bool polls = standing.state == State::kSleeping && standing.retries;
  return fmt::format("{} {}{}{}", thread_text(actor), polls ? "sleeps repeatedly" : verb_for(standing.state),
                     doing.empty() ? "" : " ", doing);
}

std::string wait_sentence(const Trace& trace, const Trail::Stop& stop, ThreadId next) {
  const std::string waiter = thread_text(actor_of(trace, stop.hop.thread));
  const std::string other = next == stop.hop.thread   ? "it itself"
                            : next != ThreadId::kNone ? thread_text(actor_of(trace, next))
                                                      : "";
  if (!stop.onward)
    return fmt::format("{} is waiting, and {} is inferred to be the thread that could wake it.", waiter, other);
  switch (stop.onward->kind) {
    case Tie::Kind::kHolder: return fmt::format("{} waits for a lock that {} holds.", waiter, other);
    case Tie::Kind::kLikelyHolder:
      return fmt::format("{} waits for a lock that {} holds, as inferred from their stacks.", waiter, other);
    case Tie::Kind::kNoHolder: return waiter + " waits for a lock that no thread of the job is seen to hold.";
    case Tie::Kind::kForkedHolder:
      return waiter +
             " waits for a lock that no thread of its process holds. That process was forked, so it has probably "
             "inherited the lock while it was held.";
    case Tie::Kind::kGilHolder: return fmt::format("{} waits for the GIL, which {} holds.", waiter, other);
    case Tie::Kind::kEnd: return fmt::format("{} waits for {} to end.", waiter, other);
    case Tie::Kind::kReader:
      return fmt::format("{} writes to a full pipe or socket, which the process of {} does not read.", waiter, other);
    case Tie::Kind::kDeadChild: {
      const auto status = static_cast<int>(stop.onward->status);
      return fmt::format("{} waits for input, and its child {} {} {}.", waiter, other,
                         WIFSIGNALED(status) ? "was killed by signal" : "has exited with status",
                         WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status));
    }
    default: return fmt::format("{} waits for input from the process of {}.", waiter, other);
  }
}

std::string name_of_rank(const Device& device) {
  return device.rank ? fmt::format("rank {}", *device.rank) : fmt::format("device {}", device.id);
}

std::string collective_sentence(const Trace& trace, const Standstill& hang) {
  std::vector<int64_t> ranks;
  const Device* waiting = nullptr;
  for (const Standstill::Launcher& one : hang.launchers) {
    if (!one.in_collective) continue;
    waiting = one.device;
    ranks.push_back(one.device->rank.value_or(trace.rank.value_or(one.device->id)));
  }
  if (waiting == nullptr) return "";
  std::ranges::sort(ranks);
  const auto name = waiting->unended ? collective_named(trace[waiting->unended->name]) : std::nullopt;
  const Standstill::Launcher& odd = hang.launchers[hang.telling];
  return fmt::format(
      "{}{} {} in {}{}",
      waiting->unended ? "The GPU looks busy, but is only waiting: " : "No collective completes: ", ranks_text(ranks),
      ranks.size() == 1 ? "is" : "are", name && *name != "collective" ? *name : "a collective",
      !odd.in_collective                      ? fmt::format(", which {} has not entered.", name_of_rank(*odd.device))
      : trace.world_size == std::ssize(ranks) ? ", and no rank is missing."
                                              : ", and the other ranks are not in this trace.");
}

std::string seen_sentence(const IndexedTrace& index, const Standstill& standstill) {
  const Trail& trail = standstill.trail();
  const Device& device = *standstill.launchers[standstill.telling].device;
  const std::string time = duration_text(standstill.quiet.length(), 2);
  const std::string end = state_text(index, trail.far_end(), standstill.window);
  if (standstill.is_hang()) {
    if (standstill.blame.cause == Cause::kCollectiveWait) return collective_sentence(index.trace, standstill);
    if (device.unended) return fmt::format("A kernel has not ended in {}, and {}.", time, end);
    if (!trail.cycle_start) return fmt::format("For the last {}, {}.", time, end);
    const auto members = static_cast<int64_t>(trail.stops.size() - *trail.cycle_start);
    return members == 1 ? "A thread waits for itself."
                        : fmt::format("{} wait for each other.", count_text(members, "thread"));
  }
  const std::string quiet = device.absent    ? ""
                            : device.unended ? fmt::format("No GPU work ends in the last {}. ", time)
                                             : fmt::format("There is no GPU work in the last {}. ", time);
  const char* judgement = standstill.verdict == Verdict::kIdle     ? "The job waits for requests"
                          : standstill.verdict == Verdict::kAtWork ? "This does not look like a hang"
                                                                   : "The job may still resume";
  return fmt::format("{}{}: {}.", quiet, index.trace.cut_short ? judgement : "Meanwhile", end);
}

const char* state_of(const Standstill::Launcher& launcher) {
  if (launcher.in_collective) return "collective";
  return launcher.verdict == Verdict::kHung ? "stuck" : launcher.verdict == Verdict::kAtWork ? "working" : "waiting";
}

// Those that show some code of the program's.
std::vector<Place> places_of_threads(const IndexedTrace& index, const Interval& window) {
  constexpr size_t kMostPlaces = 100;
  std::vector<Place> places;
  for (const ThreadId id : thread_ids(index.trace)) {
    const Thread& thread = index.trace[id];
    const OsCall* call = longest_in(thread.os_calls, window);
    Actor actor =
        actor_of(index, call != nullptr && mostly_within(window, *call) ? hop_in(id, *call) : Hop{id}, window);
    if (index.names[id] == Role::kProgram && !actor.stack.empty() && places.size() < kMostPlaces)
      fold_into(places, {.count = 1, .example = std::move(actor)});
  }
  std::ranges::stable_sort(places, std::greater(), &Place::count);
  return places;
}

}  // namespace

std::vector<std::string> hang_evidence(const IndexedTrace& index, const Standstill& hang) {
  const Trail& trail = hang.trail();
  const Standstill::Launcher& telling = hang.launchers[hang.telling];
  std::vector<std::string> sentences;
  for (size_t i = 0; i < trail.stops.size() && !telling.in_collective; ++i) {
    const size_t next = i + 1 < trail.stops.size() ? i + 1 : trail.cycle_start.value_or(trail.stops.size());
    if (next < trail.stops.size() || trail.stops[i].onward)
      sentences.push_back(wait_sentence(index.trace, trail.stops[i],
                                        next < trail.stops.size() ? trail.stops[next].hop.thread : ThreadId::kNone));
  }
  const Standing& last = telling.in_collective ? trail.stops.front() : trail.far_end();
  if (telling.in_collective || (!trail.far_end().onward && last.state != State::kDead))
    sentences.push_back(fmt::format("Throughout the last {}, {}.", duration_text(hang.window.length(), 2),
                                    state_text(index, last, hang.window)));
  if (const auto& unended = telling.device->unended; unended && unended->name != StringId::kEmpty)
    sentences.push_back(fmt::format("The kernel {} has not finished.", index.trace[unended->name]));
  // A range that was open before the loop began says nothing about the hang, and may simply never have been closed.
  const auto ranges = index.ranges.around(last.hop.thread, middle_of(hang.window));
  const auto& work = telling.device->work;
  const auto range = std::ranges::find_if(ranges, [](const Range* one) { return one->kind == RangeKind::kAnnotation; });
  if (range != ranges.end() && (*range)->start > work[work.size() / 2].start)
    sentences.push_back(fmt::format("It is inside the range '{}'.", index.trace[(*range)->name]));
  return sentences;
}

StandstillSummary summary_of(const IndexedTrace& index, const Standstill& standstill) {
  StandstillSummary summary{standstill.quiet.length(), seen_sentence(index, standstill)};
  summary.waits_for_requests = standstill.verdict == Verdict::kIdle;
  if (!index.trace.cut_short) return summary;
  summary.threads = places_of_threads(index, standstill.window);
  for (const Standstill::Launcher& one : standstill.launchers) {
    if (const auto rank = one.device->rank ? one.device->rank : index.trace.rank)
      fold_into(summary.ranks,
                {1, {*rank}, state_of(one), actor_of(index, one.trail.stops.front().hop, standstill.window)});
  }
  return summary;
}

}  // namespace gapscope
