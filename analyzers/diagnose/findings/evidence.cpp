#include "analyzers/diagnose/findings/evidence.h"

#include <fmt/core.h>

#include <set>

#include "analyzers/diagnose/cases/actors.h"
#include "analyzers/diagnose/cases/gain.h"
#include "analyzers/diagnose/findings/logged_evidence.h"
#include "analyzers/diagnose/index/running_code.h"
#include "analyzers/diagnose/names/python.h"
#include "analyzers/report/phrases.h"
#include "analyzers/report/words/quantities.h"
#include "analyzers/report/words/terminal.h"
#include "collectors/support/statistics.h"
#include "collectors/support/text.h"

namespace gapscope {
namespace {

std::string name_of_thread(const Trace& trace, ThreadId thread) {
  if (thread == ThreadId::kNone) return "the launching thread";
  return thread_text(actor_of(trace, thread));
}

bool is_all_one_call(const Tally& tally) { return heaviest(tally.by_call).second * 20 >= tally.lost * 19; }

// How the waiter is tied to the culprit.
std::string link_sentence(const Trace& trace, const Tally& tally) {
  const Slice& typical = typical_example(tally);
  const auto hops = typical.chain.hops();
  if (typical.link.kind == Link::Kind::kNone || typical.link.kind == Link::Kind::kChild || hops.size() < 2) return "";
  std::vector<Ns> lags;
  for (const auto& example : tally.examples) {
    if (example.link.kind == typical.link.kind && example.length() * 5 >= typical.length())
      lags.push_back(example.link.lag);
  }
  const std::string lag = duration_text(std::max(quantile_in_place(lags, 1.0), kUs), 2);
  const Hop& waiter = hops[hops.size() - 2];
  const std::string wait = waiter.call != StringId::kEmpty ? "The wait in " + trace[waiter.call] : "The wait";
  const std::string culprit = name_of_thread(trace, hops.back().thread);
  const std::string how_often = fmt::format("in {} of {} such waits", typical.link.lined_up, typical.link.waits);
  switch (typical.link.kind) {
    case Link::Kind::kStated: return fmt::format("{} was ended by {}, according to the trace.", wait, culprit);
    case Link::Kind::kTied:
      if (classify_syscall(trace[waiter.call]) == Syscall::kChildWait)
        return fmt::format("{} is for the child process {}.", wait, culprit);
      return waiter.path != StringId::kEmpty || trace[waiter.thread].pid != trace[hops.back().thread].pid
                 ? fmt::format("{} is on a pipe, socket or file that the process of {} has open too.", wait, culprit)
                 : fmt::format("{} is for {}.", wait, culprit);
    case Link::Kind::kStarted:
      return fmt::format("{} did not exist yet: the trace shows {} starting it later.",
                         name_of_thread(trace, waiter.thread), culprit);
    case Link::Kind::kTeam:
      return fmt::format("{} waits at the end of a parallel region, in which {} is still working.",
                         name_of_thread(trace, waiter.thread), culprit);
    case Link::Kind::kSignal:
      return fmt::format("{} ends within {} of a signal from {}, {}.", wait, lag, culprit, how_often);
    case Link::Kind::kDriverLock:
      return fmt::format("{} is blocked inside the driver, and continues within {} of {} returning on {}.",
                         trace[waiter.call], lag, trace[hops.back().call], culprit);
    default:
      if (hops.back().call == StringId::kEmpty)
        return fmt::format("{} ends within {} of {} finishing, {}.", wait, lag, culprit, how_often);
      return fmt::format("{} ends within {} of {} returning, {}.", wait, lag,
                         is_all_one_call(tally) ? trace[hops.back().call] : "the holder's last call", how_often);
  }
}

std::string calls_sentence(const Trace& trace, const Tally& tally) {
  std::map<StringId, Ns> totals;
  for (const auto& [key, time] : tally.by_call) {
    if (key.second != StringId::kEmpty) totals[key.second] += time;
  }
  std::vector<std::string> parts;
  while (parts.size() < 3 && !totals.empty()) {
    const auto [call, time] = heaviest(totals);
    if (!parts.empty() && time * 20 < tally.lost) break;
    parts.push_back(fmt::format("{} ({})", trace[call], duration_text(time)));
    totals.erase(call);
  }
  if (parts.empty()) return "";
  return fmt::format("During the gaps {} is in {}.", name_of_thread(trace, tally.main_thread()), list_text(parts));
}

// The functions of libraries in which the program's line spends its time.
std::string callees_sentence(const IndexedTrace& index, const Tally& tally) {
  constexpr double kLeastCallee = 0.08;
  constexpr size_t kMostCallees = 3;
  const Trace& trace = index.trace;
  std::map<StackId, Ns> stacks;
  for (const auto& [place, time] : tally.by_stack) stacks[place.second] += time;
  std::map<std::string, Ns> callees;
  Ns total = 0;
  for (const auto& [stack, time] : stacks) {
    total += time;
    if (stack == StackId::kNone || stack == index.names[stack].own) continue;
    const Frame& callee = trace[stack].front();
    const auto package_of = [&](const Frame& frame) { return origin_of(trace[frame.file]).package(); };
    std::string text = fmt::format("{}'s {}()", package_of(callee), trace[callee.symbol]);
    if (trace[callee.file].empty() || is_nameless(trace[callee.symbol])) continue;
    for (const Frame& caller : trace[stack]) {
      if (&caller == index.names.own_frame(stack)) break;
      if (package_of(caller) == package_of(callee)) continue;
      if (origin_of(trace[caller.file]).kind == PythonOrigin::Kind::kInstalled && caller.symbol != callee.symbol &&
          !trace[caller.symbol].starts_with('_'))
        text += fmt::format(" from {}()", trace[caller.symbol]);
      break;
    }
    callees[text] += time;
  }
  std::vector<std::string> parts;
  while (parts.size() < kMostCallees && total > 0 && heaviest(callees).second >= kLeastCallee * total) {
    const auto [callee, time] = heaviest(callees);
    parts.push_back(fmt::format("{} ({})", callee, percent_text(share_of(time, total))));
    callees.erase(callee);
  }
  return parts.empty() ? "" : "Within that line, the time goes to " + list_text(parts) + ".";
}

std::string samples_sentence(const IndexedTrace& index, const Tally& tally, const std::string& thread) {
  const Trace& trace = index.trace;
  std::map<std::string, int64_t> places;
  int64_t total = 0;
  double expected = 0;
  for (const auto& example : tally.examples) {
    const ThreadId id = example.chain.last().thread;
    if (id == ThreadId::kNone) continue;
    expected += running_code(trace, index.names, trace[id], {example}).expected;
    for (const Sample& sample : samples_in(trace[id], example)) {
      ++total;
      if (sample.stack != StackId::kNone) ++places[place_of(trace, sample)];
    }
  }
  if (tally.main_basis() == Basis::kFewSamples) {
    return fmt::format(
        "{} is on the CPU but has {} instead of the expected {:.0f}, so it is running in the operating system.", thread,
        count_text(total, "user-mode sample"), expected);
  }
  const auto [place, count] = heaviest(places);
  if (count == 0) return "";
  if (!tally.by_stack.empty() && (place.starts_with("python") || holds(place, "Py")))
    return thread + " runs Python code during the gaps.";
  return fmt::format("{} is on the CPU during the gaps, with {} of {} in {}.", thread, number_text(count),
                     count_text(total, "CPU sample"), place);
}

// The end of a sentence.
std::string inside_range_text(std::string_view name) {
  return fmt::format("inside the range '{}'.", shortened(name, 80));
}

// The program's own words for the place, unless they cover the whole step anyway.
std::string range_sentence(const Trace& trace, const Tally& tally) {
  std::map<StringId, Ns> ranges;
  Ns total = 0;
  for (const auto& example : tally.examples) {
    const ThreadId id = example.chain.last().thread;
    if (id == ThreadId::kNone) continue;
    total += example.length();
    const StringId name = range_around(trace[id], example);
    const Interval after_gap{example.gap.end, example.gap.end + 1};
    if (name != range_around(trace[id], after_gap)) ranges[name] += example.length();
  }
  const auto [name, time] = heaviest(ranges);
  if (name == StringId::kEmpty || time * 2 < total) return "";
  return "Most of this time is " + inside_range_text(trace[name]);
}

const char* words_for(Task task) {
  switch (task) {
    case Task::kUntold:
    case Task::kBackward: break;
    case Task::kThreadWait: return "waiting for another thread";
    case Task::kSleep: return "sleeping";
    case Task::kFile: return "working on a file";
    case Task::kReceive: return "receiving";
    case Task::kQueueWait: return "waiting on a queue";
    case Task::kPeerWait: return "waiting for other ranks";
    case Task::kEmptyCache: return "emptying the allocator's cache";
    case Task::kTransform: return "making an FFT plan";
    case Task::kImport: return "importing a module";
    case Task::kCheckpoint: return "saving or loading a checkpoint";
    case Task::kLoader: return "loading data";
    case Task::kCapture: return "capturing a graph";
    case Task::kCompile: return "compiling";
    case Task::kProfiler: return "in the profiler";
    case Task::kCollection: return "collecting garbage";
  }
  return "at work";
}

// Its title, in the middle of a sentence.
std::string words_for(Cause cause) {
  std::string title(topic_of(cause).title);
  if (std::islower(static_cast<unsigned char>(title[1])) != 0 || title[1] == ' ')
    title.replace(0, 1, lower_case(title.substr(0, 1)));
  return title;
}

// For an event of several parts.
std::string parts_sentence(const Tally& tally) {
  constexpr double kLeastPart = 0.05;
  constexpr size_t kMostParts = 4;
  auto times = tally.time_by(&Manner::doing);
  times.erase(Cause::kUnknown);
  std::vector<std::string> parts;
  while (parts.size() < kMostParts && heaviest(times).second >= kLeastPart * tally.lost) {
    const auto [cause, time] = heaviest(times);
    parts.push_back(fmt::format("{} ({})", words_for(cause), percent_text(share_of(time, tally.lost))));
    times.erase(cause);
  }
  return parts.size() > 1 ? "Breakdown of this time: " + list_text(parts) + "." : "";
}

// For a finding that rests on operators and Python calls alone.
std::string ranges_sentence(const Trace& trace, const Case& found) {
  const Actor& culprit = found.culprit();
  std::string why =
      !culprit.call.empty()
          ? calls_sentence(trace, *found.tally)
          : fmt::format("During the gaps {} is in {}.", thread_text(culprit),
                        culprit.function.empty() ? "many short operators" : "the Python code of " + culprit.function);
  if (found.cause == Cause::kGilWait)
    why += " Meanwhile the launching thread makes no progress, and is not in any operator.";
  if (found.figures.confidence == name_of(Confidence::kLow)) why += " Only that range's name suggests the cause.";
  if (found.figures.chain.size() > 1 && classify_python_frame(found.figures.chain[0].call) == Task::kThreadWait)
    why += " It finishes just as the launching thread's wait ends.";
  return why;
}

std::string crossing_sentence(const Trace& trace, const Case& found) {
  const auto& chain = found.figures.chain;
  const auto other = std::ranges::find_if(chain, [&](const Actor& hop) { return hop.pid != chain.front().pid; });
  const Crossing::Kind crossing = found.tally->main(&Manner::crossing);
  if (other == chain.end() || crossing == Crossing::Kind::kNone) return "";
  if (crossing == Crossing::Kind::kReader)
    return "The write blocks because the process that reads it has fallen behind.";
  if (crossing == Crossing::Kind::kWorker)
    return classify_syscall(other[-1].call) == Syscall::kChildWait
               ? ""
               : "The data comes from another process, which had not delivered it yet.";
  return fmt::format("The process {} starts after the last launch, and exits before {} continues.", thread_text(*other),
                     name_of_thread(trace, typical_example(*found.tally).chain.hops().front().thread));
}

// The operator or the annotation, where the chain and the other sentences do not show it.
std::string remarks_on_place(const Case& found, const std::vector<std::string>& sentences) {
  const Actor& culprit = found.culprit();
  const std::string& called = found.called_operator;
  if (!called.empty() && found.basis != Basis::kRange && called != culprit.call && called != culprit.function)
    return fmt::format(" The call is made by {}.", called);
  if (!culprit.call.empty() || !culprit.function.empty() || found.annotation.empty()) return "";
  const std::string inside = inside_range_text(found.annotation);
  const auto says_so = [&](const std::string& sentence) { return sentence.ends_with(inside); };
  return std::ranges::none_of(sentences, says_so) ? " It is " + inside : "";
}

std::string companions_sentence(const Case& found) {
  std::vector<std::string> parts;
  for (const Tally* other : found.companions)
    parts.push_back(fmt::format("{} ({})", words_for(other->cause), duration_text(other->lost)));
  return fmt::format("Other causes occur together with these stalls: {}. Fixing everything together gives {}.",
                     list_text(parts), gain_text(found.gain_with_companions));
}

// Says so if the evidence covers only part of a finding's time. Sentences with figures of their own need no remark.
std::string remark_on_share(const Tally& tally) {
  constexpr double kNearlyAll = 0.8;
  const Basis basis = tally.main_basis();
  if (basis == Basis::kInCall || basis == Basis::kSamples || basis == Basis::kRange || basis == Basis::kOnCpu)
    return "";
  const double share = share_of(tally.time_by(&Manner::basis)[basis], tally.lost);
  return share < kNearlyAll ? fmt::format(" This applies to {} of the lost time.", percent_text(share)) : "";
}

std::string pool_sentence(const Trace& trace, const Case& found) {
  std::set<ThreadId> threads;
  for (const auto& [place, time] : found.tally->by_call) {
    if (place.first != ThreadId::kNone && place.second == found.tally->main_call() &&
        trace[place.first].pid == found.culprit().pid)
      threads.insert(place.first);
  }
  if (threads.size() < 3 || found.cause != found.doing) return "";
  return fmt::format("{} threads take turns doing this; {} is shown as an example.", threads.size(),
                     thread_text(found.culprit()));
}

std::string copies_sentence(const IndexedTrace& index, const Case& found) {
  if (found.cause != Cause::kPageableCopy || !found.figures.expected_gain) return "";
  const Ns saved = copying_saved(index, *found.tally, *found.device);
  if (saved < found.tally->lost) return "";
  return fmt::format("The copies themselves count as busy time. From pinned memory they would take about {} less.",
                     duration_text(saved, 2));
}

std::string basis_sentence(const IndexedTrace& index, const Case& found) {
  const Tally& tally = *found.tally;
  const Trace& trace = index.trace;
  const std::string thread = name_of_thread(trace, tally.main_thread());
  const auto hops = typical_example(tally).chain.hops();
  const std::string first = name_of_thread(trace, hops.empty() ? ThreadId::kNone : hops.front().thread);
  const std::string waiter = hops.size() > 1 ? name_of_thread(trace, hops[hops.size() - 2].thread) : first;
  const std::string& call = trace[tally.main_call()];
  switch (tally.main_basis()) {
    case Basis::kInCall: return calls_sentence(trace, tally);
    case Basis::kRange: return ranges_sentence(trace, found);
    case Basis::kTask:
      return fmt::format("During the gaps the stack of {} shows that it is {}.", thread, words_for(found.task));
    case Basis::kPoolTrim:
      return fmt::format(
          "{} returns long after the GPU has finished, each time after memory was freed to a stream-ordered pool. "
          "During that time the pool releases the memory to the system.",
          call);
    case Basis::kLogged:
    case Basis::kCorrelated: return event_sentence(trace, found);
    case Basis::kStated:
    case Basis::kShortSteps:
      return fmt::format(fmt::runtime(definition_of(found.task == Task::kCapture ? found.cause : found.doing).seen),
                         fmt::arg("launcher", first), fmt::arg("waiter", waiter), fmt::arg("culprit", thread),
                         fmt::arg("call", call));
    case Basis::kSamples:
    case Basis::kFewSamples: return samples_sentence(index, tally, thread);
    case Basis::kOnCpu:
      return thread + " is on the CPU during the gaps, outside any traced call" +
             (found.figures.lines.empty() ? "; there are no CPU samples to show where." : ".");
    case Basis::kOutsideCalls:
      return thread + " is outside any traced call during the gaps, so it is either computing or descheduled.";
    case Basis::kParked:
      return "The stack shows that the language runtime suspended " + first + " for garbage collection.";
    case Basis::kStoppedTogether:
      return tally.cause == Cause::kGcPause
                 ? "Several threads stop together. Meanwhile " + thread + " runs, and they resume when it finishes."
                 : "Several running threads are descheduled although no other thread takes their CPUs, and they resume "
                   "together.";
    case Basis::kAllStopped:
      return "All threads, including the driver's, have a context switch at both ends of each gap, and none runs in "
             "between.";
    case Basis::kInterpreterWait:
      return "The interpreter itself waits on a condition variable, which it does only for the GIL.";
    case Basis::kNobodyWoke:
      return fmt::format("{} waits in {}, and no other thread is seen to finish anything when it wakes.", thread, call);
    case Basis::kAwaited:
    case Basis::kStandstill: return "";
    case Basis::kEstimated:
      return "NVML shows more idle time than the launching thread's other work explains, so the rest is in gaps too "
             "short to see from outside the process.";
    case Basis::kOtherProcess:
      return "The work was queued in time and started late, while " + thread + " of another process was using CUDA.";
    case Basis::kCompilerCache:
      return first +
             " runs Python code and uses torch.compile's cache. The trace does not show where the compiler begins, so "
             "other Python code just before it counts too.";
    case Basis::kBlockedRead:
      return fmt::format(
          "{} is blocked for the whole {} call, as on a pipe or socket; the trace does not say what it reads.", thread,
          call);
    case Basis::kCpuTaken: return fmt::format("{} is ready to run, but {} has taken its CPU.", waiter, thread);
    case Basis::kCpuLost: return thread + " is ready to run but gets no CPU; whatever ran instead is not in the trace.";
    case Basis::kOnGrid:
      return tally.tick
                 ? fmt::format(
                       "No thread is seen to end these waits, and they end at whole multiples of {} from each other.",
                       duration_text(*tally.tick))
                 : thread + " is descheduled, and resumes at multiples of 100 ms, the default period of a CPU quota.";
    case Basis::kFirstLaunch:
      return "Each of these gaps ends with the first launch of a kernel, and that launch is slow.";
    case Basis::kQueuedInTime:
      return tally.cause == Cause::kLaunchLatency
                 ? "The work was already queued when each gap began."
                 : fmt::format("The work was queued in time, but behind {}.", trace[hops.front().call]);
    case Basis::kOtherGpu: return "Each wait ends just as another GPU finishes some work.";
    case Basis::kBesideMigration: return "Each gap borders on a migration of managed pages.";
    case Basis::kLaunchWithoutWork:
      return first + " launched kernels before or during these gaps, but the trace has no record of them running.";
    case Basis::kThinnedTrace:
      return "Nothing in the trace accounts for these gaps, and events were filtered out of it, so the gaps may not be "
             "real.";
    case Basis::kQueuedBeforeTrace:
      return "The trace begins in mid-run, and the first work of this stream had to wait. The GPU was probably still "
             "running work that was launched earlier, which is not in the trace.";
    case Basis::kInsideGraph:
      return "A CUDA graph was queued or running during these gaps. Profilers can lose a graph's kernels, so the GPU "
             "may have been running them.";
    case Basis::kNoLaunch:
      return "The work that ends these gaps has no launch in the trace, so the delay cannot be traced back to a host "
             "thread.";
    case Basis::kNoHostData:
      return thread + " launches late and makes no CUDA call meanwhile, so the cause is on the host.";
    case Basis::kUntracedWait:
      return thread +
             " is off the CPU, outside any traced call. The reason may be a call that the profiler misses, a page "
             "fault from disk, or a task outside the trace.";
    case Basis::kSyncOverrun:
      return fmt::format("{} returns long after the GPU has finished, so {} was probably descheduled.", call, thread);
    case Basis::kLateStart:
      return "The work was queued in time and started late, with no callback or event ahead of it, as when another "
             "process has the GPU.";
  }
  return "";
}

}  // namespace

std::vector<std::string> evidence_for(const IndexedTrace& index, const Case& found) {
  const Tally& tally = *found.tally;
  const std::string link = link_sentence(index.trace, tally);
  const bool chain_says_it = !link.empty() && found.basis == Basis::kInCall && is_all_one_call(tally);
  std::string basis = chain_says_it ? "" : basis_sentence(index, found);
  const std::string parts = parts_sentence(tally);
  if (!basis.empty() && parts.empty()) basis += remark_on_share(tally);
  // If the culprit was only in a call or computing, the best evidence is that it ended the wait, so that comes first.
  const bool link_leads = found.basis == Basis::kInCall || found.basis == Basis::kSamples;
  std::vector<std::string> sentences = {crossing_sentence(index.trace, found), link_leads ? link : basis,
                                        link_leads ? basis : link};
  if (found.basis == Basis::kStoppedTogether && found.cause == Cause::kGcPause) {
    sentences.push_back(samples_sentence(index, tally, name_of_thread(index.trace, tally.main_thread())));
  }
  sentences.insert(sentences.begin() + 2, parts);
  sentences.insert(sentences.begin() + 2, pool_sentence(index.trace, found));
  sentences.insert(sentences.begin() + 2, copies_sentence(index, found));
  if (found.doing == Cause::kHostCompute && (found.cause == Cause::kInputWait || found.cause == Cause::kHostCompute))
    sentences.insert(sentences.begin() + (found.is_in_other_process() ? 1 : 2), callees_sentence(index, tally));
  if (!is_routine(found.cause) && found.basis != Basis::kRange && found.figures.lines.empty())
    sentences.push_back(range_sentence(index.trace, tally));
  std::erase(sentences, "");
  if (sentences.empty()) sentences.emplace_back(topic_of(found.cause).recognised);
  sentences.front() += remarks_on_place(found, sentences);
  if (!found.companions.empty()) sentences.insert(sentences.begin() + 1, companions_sentence(found));
  return sentences;
}

}  // namespace gapscope
