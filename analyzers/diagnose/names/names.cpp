#include "analyzers/diagnose/names/names.h"

#include <map>

namespace gapscope {
namespace {

class FrameClassifier {
 public:
  explicit FrameClassifier(const Trace& trace) : trace_(trace) {}

  Code operator()(const Frame& frame) {
    const auto [entry, added] = known_.try_emplace({frame.symbol, frame.module});
    if (added) entry->second = classify_frame(trace_[frame.symbol], classify_module(trace_[frame.module]));
    return entry->second;
  }

 private:
  const Trace& trace_;
  std::map<std::pair<StringId, StringId>, Code> known_;
};

StackTraits traits_of(std::span<const Frame> frames, FrameClassifier& classify) {
  StackTraits traits;
  if (frames.empty()) return traits;
  traits.caller = Code::kSystem;
  bool telling = false;
  for (const Frame& frame : frames) {
    const Code code = classify(frame);
    if (traits.caller == Code::kSystem && code != Code::kKernel) traits.caller = code;
    traits.in_team = traits.in_team || code == Code::kTeamRuntime;
    if (traits.own_frame == nullptr && code == Code::kProgram && frame.symbol != StringId::kEmpty) {
      traits.own_frame = &frame;
    }
    // Whatever a collector or a compiler calls is part of its work.
    if (!telling && (code == Code::kCollector || code == Code::kCompiler)) {
      telling = true;
      traits.doing = code;
    }
  }
  if (!telling) traits.doing = classify(frames.front()) == Code::kKernel ? Code::kKernel : traits.caller;
  // The runtime also calls the team's work, which may be all library code.
  if (traits.doing == Code::kTeamRuntime && classify(frames.front()) != Code::kTeamRuntime)
    traits.doing = Code::kProgram;
  return traits;
}

}  // namespace

Names::Names(const Trace& trace) {
  for (size_t id = 0; id < trace.strings.size(); ++id) {
    const std::string& name = trace[static_cast<StringId>(id)];
    apis_.push_back(classify_api(name));
    in_compiler_cache_.push_back(is_in_compiler_cache(name));
    syscalls_.push_back(classify_syscall(name));
    timed_.push_back(waits_for_thread(syscalls_.back()) &&
                     (name.find("timed") != std::string::npos || name.find("clock") != std::string::npos));
  }
  FrameClassifier classify(trace);
  for (size_t id = 0; id < trace.stacks.size(); ++id)
    stacks_.push_back(traits_of(trace[static_cast<StackId>(id)], classify));
  for (const Thread& thread : trace.threads) {
    roles_.push_back(classify_thread(trace[thread.name]));
    in_team_.push_back(
        std::ranges::any_of(thread.samples, [&](const Sample& one) { return (*this)[one.stack].in_team; }));
    if (in_team_.back()) team_pids_.insert(thread.pid);
  }
}

}  // namespace gapscope
