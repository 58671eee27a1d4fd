#pragma once

#include "probes/channel/channel.h"
#include "probes/cupti/stand_down.h"

namespace gapscope::cupti {

// While this lives and holds, no thread of the program launches or captures, and the GPU has nothing to do. Only then
// can CUPTI be switched: it waits for all work to end, which a kernel that waits for the host never does.
class Lull {
 public:
  Lull(const rec::Channel& channel, Use& use, int64_t patience);
  Lull(const Lull&) = delete;
  Lull& operator=(const Lull&) = delete;
  ~Lull() { use_.switching = false; }

  explicit operator bool() const { return holds_; }

 private:
  Use& use_;
  bool holds_ = false;
};

}  // namespace gapscope::cupti
