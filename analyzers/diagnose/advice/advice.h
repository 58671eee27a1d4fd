#pragma once

#include <string>

#include "analyzers/diagnose/cases/case.h"

namespace gapscope {

struct Advice {
  std::string title;  // in the framework's terms; empty to keep the cause's
  std::string fix;
  bool real_idle = false;
};

// What to change in this case. It never suggests what the program already does.
Advice advice_for(const IndexedTrace& index, const Case& found);

}  // namespace gapscope
