#pragma once

#include "analyzers/report/actor.h"

namespace gapscope {

struct StackRow {
  std::string text;
  bool is_own = false;  // it is the program's line that the actor names
};

// One row for each frame, innermost first. Long runs of a library's frames are folded.
std::vector<StackRow> folded_stack(const Actor& actor);

}  // namespace gapscope
