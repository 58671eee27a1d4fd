#include "analyzers/diagnose/findings/producer.h"

#include <fmt/core.h>

#include "analyzers/diagnose/blame/timeline.h"
#include "analyzers/diagnose/findings/actors.h"
#include "analyzers/report/words/quantities.h"
#include "collectors/support/statistics.h"

namespace gapscope {
namespace {

// Over all its threads, since the one that sends is seldom the one that works.
struct Doings {
  Ns computing = 0;
  std::map<std::string, int64_t> places;
  int64_t samples = 0;
  std::map<StringId, Ns> calls;
  std::map<StringId, Ns> paths;

  void add(const IndexedTrace& index, const Thread& thread, const Interval& wait) {
    computing += std::max<Ns>(0, time_on_cpu(thread, wait) - covered(thread.os_calls, wait));
    for (const Sample& sample : samples_in(thread, wait)) {
      ++samples;
      if (sample.stack != StackId::kNone) ++places[place_of(index.trace, sample)];
    }
    for (const OsCall& call : overlapping(thread.os_calls, wait)) {
      // A call that outlasts the wait did not hold the data back.
      if (call.end > wait.end || waits_for_thread(index.names[call])) continue;
      calls[call.name] += overlap(call, wait);
      paths[call.path] += overlap(call, wait);
    }
  }
};

}  // namespace

std::string producer_sentence(const IndexedTrace& index, const Tally& tally) {
  const Trace& trace = index.trace;
  Doings doings;
  Ns waited = 0;
  for (const auto& example : tally.examples) {
    if (example.basis != Basis::kOtherProcess) continue;
    waited += example.length();
    for (const ThreadId id : thread_ids(trace)) {
      if (trace[id].pid == trace[example.chain.last().thread].pid && index.names[id] == Role::kProgram)
        doings.add(index, trace[id], example);
    }
  }
  if (doings.computing * 2 > waited) {
    const auto [place, count] = heaviest(doings.places);
    return count == 0 ? "Meanwhile that process computes."
                      : fmt::format("Meanwhile that process computes, with {} of {} in {}.", count,
                                    count_text(doings.samples, "sample"), place);
  }
  const auto [call, in_call] = heaviest(doings.calls);
  if (in_call * 2 <= waited) return "";
  const auto [path, on_path] = heaviest(doings.paths);
  const bool one_file = path != StringId::kEmpty && on_path * 2 > waited;
  return fmt::format("Meanwhile that process is in {}{}.", trace[call], one_file ? " on " + trace[path] : "");
}

}  // namespace gapscope
