#include "analyzers/diagnose/names/names.h"

#include "analyzers/diagnose/names/python.h"
#include "collectors/support/text.h"

namespace gapscope {
namespace {

FrameTraits traits_of(const Trace& trace, const Frame& frame) {
  const std::string& symbol = trace[frame.symbol];
  if (frame.language == Language::kPython) {
    const std::string label = python_label(trace[frame.file], symbol);
    return {Code::kInterpreter, classify_python_frame(label), frame.language, label.empty()};
  }
  const std::string& module = trace[frame.module];
  const Code code = classify_frame(symbol, classify_module(module));
  return {code, Task::kUntold, language_of_module(module), code == Code::kProgram && !symbol.empty(),
          is_profiler_module(module)};
}

// Whatever a collector or a compiler calls is part of its work.
bool owns_its_callees(Code code) { return code == Code::kCollector || code == Code::kCompiler; }

StackTraits traits_of(FrameId id, const FrameTraits& frame, const StackTraits& callers) {
  StackTraits stack = callers;
  if (frame.code != Code::kSystem && frame.code != Code::kKernel) stack.caller = frame.code;
  if (frame.language != Language::kNative) stack.language = frame.language;
  if (frame.is_own) stack.own_frame = id;
  stack.task = std::max(callers.task, frame.task);
  stack.in_team = callers.in_team || frame.code == Code::kTeamRuntime;

  if (owns_its_callees(callers.doing) && !owns_its_callees(frame.code)) return stack;
  stack.doing = frame.code == Code::kKernel ? Code::kKernel : stack.caller;
  // The runtime also calls the team's work, which may be all library code.
  if (stack.doing == Code::kTeamRuntime && frame.code != Code::kTeamRuntime) stack.doing = Code::kProgram;
  return stack;
}

}  // namespace

Names::Names(const Trace& trace) : trace_(trace) {
  for (size_t id = 0; id < trace.strings.size(); ++id) {
    const std::string& text = trace[static_cast<StringId>(id)];
    const Syscall syscall = classify_syscall(text);
    strings_.push_back({classify_api(text), syscall, classify_path(text), classify_range(text),
                        waits_for_thread(syscall) && (holds(text, "timed") || holds(text, "clock"))});
  }
  classify_stacks();
  for (const Stream& stream : trace.streams) processes_.try_emplace(stream.pid);
  for (const Thread& thread : trace.threads) {
    ProcessTraits& process = processes_[thread.pid];
    process.threads.push_back(static_cast<ThreadId>(roles_.size()));
    roles_.push_back(classify_thread(trace[thread.name]));
    in_team_.push_back(
        std::ranges::any_of(thread.samples, [&](const Sample& one) { return (*this)[one.stack].in_team; }));
    process.has_team = process.has_team || in_team_.back();
    if (process.language == Language::kNative) process.language = language_of(thread);
  }
}

void Names::classify_stacks() {
  const StackPool& pool = trace_.stacks;
  frames_.emplace_back();
  for (size_t id = 1; id < pool.frame_count(); ++id)
    frames_.push_back(traits_of(trace_, pool[static_cast<FrameId>(id)]));
  stacks_.emplace_back();
  for (size_t index = 1; index < pool.size(); ++index) {
    const auto id = static_cast<StackId>(index);
    const StackId callers = pool.callers(id);
    const StackTraits below = callers != StackId::kNone ? (*this)[callers] : StackTraits{.caller = Code::kSystem};
    stacks_.push_back(traits_of(pool.innermost(id), innermost(id), below));
  }
}

Language Names::language_of(const Thread& thread) const {
  constexpr size_t kEventsRead = 200;  // a program's language shows in its first few stacks
  if (!thread.sightings.empty() && (*this)[thread.sightings.front().stack].language == Language::kPython)
    return Language::kPython;
  for (size_t i = 0; i < kEventsRead; ++i) {
    if (i < thread.ranges.size() && thread.ranges[i].kind != RangeKind::kAnnotation) return Language::kPython;
    for (const StackId stack : {i < thread.os_calls.size() ? thread.os_calls[i].stack : StackId::kNone,
                                i < thread.samples.size() ? thread.samples[i].stack : StackId::kNone}) {
      if ((*this)[stack].language != Language::kNative) return (*this)[stack].language;
    }
  }
  return language_of_thread(trace_[thread.name]);
}

}  // namespace gapscope
