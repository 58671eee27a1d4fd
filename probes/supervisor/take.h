#pragma once

#include "probes/outside/process_tree.h"
#include "probes/supervisor/supervised.h"
#include "probes/supervisor/writer.h"

namespace gapscope::supervisor {

// One stretch in which everything is recorded: all that `record` does, or one burst of a watch.
class Take {
 public:
  Take(Supervised& job, outside::Descriptor file);

  // Attaching CUPTI in mid-run takes a moment.
  bool awaits_gpu() const;

  // Returns whether the file has room for more.
  bool turn();
  void end();

 private:
  Supervised& job_;
  Watchers watchers_;
  const int64_t start_ = rec::clock_now();
  Writer writer_;
  std::optional<outside::ProcessTree> family_;  // where no probe announces a new process
};

}  // namespace gapscope::supervisor
