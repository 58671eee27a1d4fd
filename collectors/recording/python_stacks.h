#pragma once

#include <unordered_map>

#include "collectors/model/trace.h"
#include "probes/format/records.h"

namespace gapscope::recording {

// A recording's Python stacks. The text of their lines comes late, so they go into the trace at the end.
class PythonStacks {
 public:
  explicit PythonStacks(StringPool& strings) : strings_(strings) {}

  void add(const rec::PythonLine& line);
  void add(const rec::SourceText& source);
  void add(const rec::PythonStack& stack) { stacks_.push_back(stack); }

  // Fills the trace's pool, and puts its ids in place of the recording's in each sighting.
  void resolve(Trace& trace) const;

 private:
  StringPool& strings_;
  std::unordered_map<uint32_t, Frame> frames_;
  std::vector<rec::PythonStack> stacks_;
};

}  // namespace gapscope::recording
