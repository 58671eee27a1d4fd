#pragma once

#include <map>

#include "probes/cupti/buffer_pool.h"
#include "probes/cupti/translator.h"

namespace gapscope::cupti {

// CUPTI keeps a buffer until all work in it has finished, so a kernel that never ends would hide itself and the last
// moments before it. Forcing the buffer out would lose the times of a kernel that is merely long. So we read a copy.
class Overdue {
 public:
  // After each flush.
  void look(BufferPool& pool, Translator& translator, int64_t from);

  // CUPTI has given it back. Returns what has been read of it.
  Translator::Progress close(BufferPool::Buffer buffer);

 private:
  struct Kept {
    int flushes = 0;
    std::vector<uint8_t> copy;
    bool copy_is_read = false;
    Translator::Progress progress;
  };

  std::map<const uint8_t*, Kept> kept_;
};

}  // namespace gapscope::cupti
