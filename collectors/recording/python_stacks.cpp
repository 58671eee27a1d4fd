#include "collectors/recording/python_stacks.h"

namespace gapscope::recording {

void PythonStacks::add(const rec::PythonLine& line) {
  Frame& frame = frames_[line.id];
  frame = {strings_.intern(line.function),
           {},
           strings_.intern(line.file),
           line.line,
           Language::kPython,
           line.forwards,
           frame.in_open_loop,
           frame.source};
}

void PythonStacks::add(const rec::SourceText& source) {
  frames_[source.line].source = strings_.intern(source.text);
  frames_[source.line].in_open_loop = source.in_open_loop;
}

void PythonStacks::resolve(Trace& trace) const {
  constexpr size_t kDeepest = 4096;
  std::unordered_map<uint32_t, StackId> ids{{0, StackId::kNone}};
  for (const rec::PythonStack& stack : stacks_) {
    const auto frame = frames_.find(stack.line);
    const auto callers = ids.find(stack.callers);
    if (frame == frames_.end() || callers == ids.end() || trace[callers->second].size() >= kDeepest) continue;
    ids.emplace(stack.id, trace.stacks.push(trace.stacks.intern(frame->second), callers->second));
  }
  for (Thread& thread : trace.threads) {
    for (Sighting& sighting : thread.sightings) sighting.stack = ids[static_cast<uint32_t>(sighting.stack)];
  }
}

}  // namespace gapscope::recording
