#pragma once

#include "analyzers/diagnose/index/indexed_trace.h"
#include "analyzers/report/report.h"

namespace gapscope {

// Adds up the time of stacks by their innermost line of the program's own code.
class LineVotes {
 public:
  explicit LineVotes(const IndexedTrace& index) : trace_(index.trace), names_(index.names) {}

  void add(StackId stack, Ns weight);

  // Sets the function, the location and the source, if a line stands out. Returns whether it did.
  bool fill_in(Actor& actor) const;

  // The heaviest stack on the heaviest line.
  StackId main_stack() const;
  // FrameId::kNone unless it has most of the time.
  FrameId dominant_line() const;

  std::vector<LineShare> top_lines() const;

 private:
  struct Line {
    Ns weight = 0;
    std::map<StackId, Ns> stacks;
  };

  const Line* main_line() const;
  LineShare share_of_line(const Line& line) const;

  const Trace& trace_;
  const Names& names_;
  Ns total_ = 0;
  std::map<FrameId, Line> lines_;  // kNone has the stacks with no such line
  std::map<std::pair<StringId, uint32_t>, FrameId> first_on_line_;
};

// Adds the stack's frames to those that are there.
void append_frames(const Trace& trace, const Names& names, StackId stack, bool native_part_only,
                   std::vector<StackFrame>& frames);

}  // namespace gapscope
