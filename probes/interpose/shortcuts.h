// A framework and the driver lock dozens of mutexes for each launch. Even wrappers that do nothing but jump slow a job
// that the host limits by most of a percent. So while nothing records, libraries call those functions directly.
#pragma once

#include <span>

#include "probes/interpose/wrap.h"

namespace gapscope::interpose {

struct Shortcut {
  Word (*wrapper)(Word);
  const Next& next;
};

// Changes the linkage tables of the libraries that are loaded now, where those are writable anyway. Either function is
// right at any moment, so other threads may go on calling. Only one thread may call this.
void take_shortcuts(std::span<const Shortcut> shortcuts, bool taken);

// A child would inherit the loader's lock, held, from a fork in the middle of `take_shortcuts`.
Word forking_between_changes(Next& next, const Words& words);

}  // namespace gapscope::interpose
