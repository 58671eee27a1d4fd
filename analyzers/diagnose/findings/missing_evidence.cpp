#include "analyzers/diagnose/findings/missing_evidence.h"

#include "analyzers/diagnose/findings/advice.h"
#include "analyzers/report/phrases.h"
#include "analyzers/report/words/quantities.h"

namespace gapscope {
namespace {

constexpr const char* kOurRecorder = "gapscope record -- YOUR_PROGRAM";

const char* words_for(Evidence evidence) {
  switch (evidence) {
    case Evidence::kCudaCalls: return "CUDA calls";
    case Evidence::kOsCalls: return "libc calls";
    case Evidence::kScheduling: return "scheduler events";
    case Evidence::kSamples: return "CPU samples";
    case Evidence::kFilePaths: return "file paths";
    case Evidence::kPythonFrames: return "Python frames";
  }
  return "";
}

// One entry for each command, in the order first asked for.
class WishList {
 public:
  explicit WishList(const Trace& trace) : trace_(trace) {}

  void add(const std::string& what, const std::string& command) {
    auto entry = std::find_if(wishes_.begin(), wishes_.end(), [&](const auto& wish) { return wish.first == command; });
    if (entry == wishes_.end()) entry = wishes_.insert(entry, {command, {}});
    if (std::find(entry->second.begin(), entry->second.end(), what) == entry->second.end())
      entry->second.push_back(what);
  }

  // Returns whether the trace lacks any of them.
  bool add_absent(std::initializer_list<Evidence> kinds) {
    bool any = false;
    for (const Evidence kind : kinds) {
      if (const auto how = trace_.how_to_record.find(kind); how != trace_.how_to_record.end()) {
        add(words_for(kind), how->second);
        any = true;
      }
    }
    return any;
  }

  std::vector<MissingEvidence> entries() const {
    std::vector<MissingEvidence> entries;
    for (const auto& [command, whats] : wishes_) entries.push_back({list_text(whats), command});
    return entries;
  }

 private:
  const Trace& trace_;
  std::vector<std::pair<std::string, std::vector<std::string>>> wishes_;
};

void wish_for(const Trace& trace, const Tally& tally, const Finding& finding, WishList& wishes) {
  const Basis basis = tally.main_basis();

  if (basis == Basis::kBlockedRead ||
      (tally.cause == Cause::kFileIo && finding.culprit && finding.culprit->path.empty())) {
    wishes.add_absent({Evidence::kFilePaths});
  }
  const bool nameless = tally.cause == Cause::kHostCompute && basis == Basis::kSamples && finding.culprit &&
                        finding.culprit->function.empty();
  if (nameless && trace.states_reasons && language_of(trace, finding.culprit->pid) == Language::kNative) {
    wishes.add("the callers in its CPU samples", "c++ -g -fno-omit-frame-pointer YOUR_SOURCES");
  }
  if (finding.confidence == "high" || is_routine(tally.cause)) return;
  if (basis == Basis::kLateStart)
    return wishes.add("the GPU's context switches", "nsys profile --gpuctxsw=true YOUR_PROGRAM");
  if (basis == Basis::kInsideGraph) {
    return wishes.add("the time of each graph as a whole", "nsys profile --cuda-graph-trace=graph YOUR_PROGRAM");
  }
  if (basis == Basis::kNoLaunch || basis == Basis::kThinnedTrace) {
    if (!wishes.add_absent({Evidence::kCudaCalls}))
      wishes.add("the launches of all GPU work, from the program's start", "nsys profile YOUR_PROGRAM");
    return;
  }
  if (basis == Basis::kFirstLaunch || basis == Basis::kQueuedInTime || basis == Basis::kLaunchWithoutWork) return;
  if (trace.fact_mentions("os", "Windows") && trace.logged_events.empty()) {
    wishes.add("what the program did meanwhile, which its own log can tell",
               "gapscope analyze TRACE --events YOUR_LOG");
  }
  if (wishes.add_absent({Evidence::kPythonFrames, Evidence::kOsCalls, Evidence::kScheduling, Evidence::kSamples}))
    return;
  if (trace.states_reasons) {
    if (tally.cause == Cause::kUnknown) wishes.add("system calls that bypass libc", "strace -f -T -tt YOUR_PROGRAM");
  } else if (tally.cause == Cause::kHostCompute) {
    if (language_of(trace, finding.culprit->pid) == Language::kPython) wishes.add("Python's collections", kOurRecorder);
  } else if (tally.cause == Cause::kGcPause) {
    wishes.add("the collector's own record of its pauses", kOurRecorder);
  } else if (tally.cause == Cause::kLockWait || basis == Basis::kNobodyWoke) {
    wishes.add("who ended each wait", kOurRecorder);
  } else if (basis != Basis::kBlockedRead) {
    wishes.add("the calls that nsys misses, and why threads left the CPU", kOurRecorder);
  }
}

}  // namespace

void add_missing_evidence(const Trace& trace, const std::vector<Tally>& tallies, Report& report) {
  WishList wishes(trace);
  if (report.devices.empty() && !trace.states_reasons) {
    const auto how = trace.how_to_record.find(Evidence::kCudaCalls);
    wishes.add("GPU work",
               how != trace.how_to_record.end() ? how->second : "nsys profile --trace=cuda,nvtx,osrt YOUR_PROGRAM");
  }
  for (size_t i = 0; i < tallies.size(); ++i) {
    Finding& finding = report.findings[i];
    const bool unknown_warm_up = i == 0 && finding.warm_up && tallies[i].cause == Cause::kUnknown;
    if (is_worth_detail(finding, report) || unknown_warm_up) {
      wish_for(trace, tallies[i], finding, wishes);
    } else if (tallies[i].cause == Cause::kUnknown) {
      finding.fix = "This matters little here. Narrow the report to it (--from, --to) to learn what to record.";
    }
  }
  report.missing_evidence = wishes.entries();
}

}  // namespace gapscope
