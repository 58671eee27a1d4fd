#include "analyzers/diagnose/findings/missing_evidence.h"

#include "analyzers/diagnose/names/platform.h"
#include "analyzers/report/words/quantities.h"

namespace gapscope {
namespace {

const char* words_for(Evidence evidence) {
  switch (evidence) {
    case Evidence::kGpuWork: return "GPU work";
    case Evidence::kCudaCalls: return "CUDA calls";
    case Evidence::kEarlyLaunches: return "the launches of all GPU work, from the program's start";
    case Evidence::kWholeGraphs: return "the time of each graph as a whole";
    case Evidence::kGpuSwitches: return "the GPU's context switches";
    case Evidence::kOsCalls: return "libc calls";
    case Evidence::kAllOsCalls: return "the calls that nsys misses, and why threads left the CPU";
    case Evidence::kRawSystemCalls: return "system calls that bypass libc";
    case Evidence::kFilePaths: return "file paths";
    case Evidence::kScheduling: return "context switches";
    case Evidence::kSamples: return "CPU samples";
    case Evidence::kSampledCallers: return "the callers in its CPU samples";
    case Evidence::kPythonFrames: return "Python frames";
    case Evidence::kExportedFrames: return "the Python frames that nsys recorded, since the export leaves them out";
    case Evidence::kWakers: return "a record of which thread ended each wait";
    case Evidence::kCollections: return "the garbage collector's own record of its pauses";
    case Evidence::kOwnLog: return "the program's own log, which can show what it was doing";
  }
  return "";
}

// One entry for each command, in the order first asked for.
class WishList {
 public:
  explicit WishList(const Trace& trace) : trace_(trace) {}

  // Adds those that the trace lacks and a command records. Returns whether there are any.
  bool add(std::initializer_list<Evidence> kinds) {
    bool any = false;
    for (const Evidence kind : kinds) {
      const std::string_view command = trace_.capabilities.how_to_record(kind);
      if (command.empty()) continue;
      any = true;
      auto wish = std::ranges::find(wishes_, command, &Wish::command);
      if (wish == wishes_.end()) wish = wishes_.insert(wish, {command});
      if (std::ranges::count(wish->whats, words_for(kind)) == 0) wish->whats.emplace_back(words_for(kind));
    }
    return any;
  }

  std::vector<MissingEvidence> entries() const {
    std::vector<MissingEvidence> entries;
    for (const Wish& wish : wishes_)
      entries.push_back({in_terms_of(trace_.platform, list_text(wish.whats)), std::string(wish.command)});
    return entries;
  }

 private:
  struct Wish {
    std::string_view command;
    std::vector<std::string> whats;
  };

  const Trace& trace_;
  std::vector<Wish> wishes_;
};

// With all the usual evidence of the host in the trace, this is what could still settle it.
void wish_for_more(const Case& found, WishList& wishes) {
  if (found.cause == Cause::kUnknown && wishes.add({Evidence::kRawSystemCalls})) return;
  if (found.cause == Cause::kHostCompute) {
    if (found.language == Language::kPython) wishes.add({Evidence::kCollections});
  } else if (found.cause == Cause::kGcPause) {
    wishes.add({Evidence::kCollections});
  } else if (found.cause == Cause::kLockWait || found.basis == Basis::kNobodyWoke) {
    wishes.add({Evidence::kWakers});
  } else if (found.basis != Basis::kBlockedRead) {
    wishes.add({Evidence::kAllOsCalls});
  }
}

void wish_for(const Trace& trace, const Case& found, WishList& wishes) {
  if (found.basis == Basis::kEstimated) wishes.add({Evidence::kCudaCalls});
  if (found.basis == Basis::kStandstill) return;
  if (found.basis == Basis::kBlockedRead ||
      (found.cause == Cause::kFileIo && found.figures.culprit && found.culprit().path.empty())) {
    wishes.add({Evidence::kFilePaths});
  }
  if (found.language == Language::kPython) wishes.add({Evidence::kExportedFrames});
  const bool nameless =
      found.cause == Cause::kHostCompute && found.basis == Basis::kSamples && found.culprit().function.empty();
  if (nameless && found.language == Language::kNative) wishes.add({Evidence::kSampledCallers});
  if (found.figures.confidence == name_of(Confidence::kHigh) || is_routine(found.cause)) return;
  switch (found.basis) {
    case Basis::kLateStart: wishes.add({Evidence::kGpuSwitches}); return;
    case Basis::kInsideGraph: wishes.add({Evidence::kWholeGraphs}); return;
    case Basis::kNoLaunch:
    case Basis::kThinnedTrace:
      if (!wishes.add({Evidence::kCudaCalls})) wishes.add({Evidence::kEarlyLaunches});
      return;
    case Basis::kQueuedBeforeTrace:
    case Basis::kFirstLaunch:
    case Basis::kQueuedInTime:
    case Basis::kLaunchWithoutWork: return;
    default: break;
  }
  if (trace.logged_events.empty()) wishes.add({Evidence::kOwnLog});
  if (!wishes.add({Evidence::kPythonFrames, Evidence::kOsCalls, Evidence::kScheduling, Evidence::kSamples}))
    wish_for_more(found, wishes);
}

}  // namespace

std::vector<MissingEvidence> missing_evidence(const Trace& trace, const std::vector<Case>& cases) {
  WishList wishes(trace);
  if (trace.devices.empty() || trace.devices.front().absent) wishes.add({Evidence::kGpuWork});
  for (const Case& found : cases) {
    if (found.matters) wish_for(trace, found, wishes);
  }
  return wishes.entries();
}

}  // namespace gapscope
