// The NVTX ranges that a thread has pushed, as its probe keeps them and as the writer reads them from outside.
#pragma once

#include <cstddef>

#include "probes/format/records.h"

namespace gapscope::rec {

struct OpenRange {
  Event event;
  const void* domain;
  size_t name_size;
  char name[160];
};

struct RangeStack {
  static constexpr int kDeepest = 64;
  int depth = 0;
  OpenRange stack[kDeepest];
};

}  // namespace gapscope::rec
