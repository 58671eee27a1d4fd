#pragma once

#include <optional>
#include <vector>

#include "analyzers/diagnose/index/wait.h"

namespace gapscope {

// Processes that live only while the program waits for them, as under system() or subprocess.run().
class Children {
 public:
  explicit Children(const Trace& trace);

  // The one whose life fills the wait. It must begin after the last CUDA call of the thread that the chain starts
  // with, and be exiting by the next.
  std::optional<Wake> filling(const Wait& wait, const Chain& waiting) const;

 private:
  struct Life : Interval {
    ThreadId main = ThreadId::kNone;
  };

  const Trace& trace_;
  std::vector<Life> lives_;  // by start
};

}  // namespace gapscope
