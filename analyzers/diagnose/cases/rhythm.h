#pragma once

#include <optional>
#include <vector>

#include "analyzers/report/report.h"

namespace gapscope {

// One finding's part in one gap.
struct Occurrence : Interval {
  Ns lost = 0;
  int64_t step = 0;     // how many steps had begun
  bool counted = true;  // it lies where steps are known
};

struct Rhythm {
  StallSizes sizes;
  std::optional<Cadence> cadence;
  std::optional<double> growth;
};

// The least that counts as one of a finding's long gaps. Reorders `losses`.
Ns long_loss_threshold(std::vector<Ns>& losses);

// `occurrences` are the long ones, in order of time. `step_ns` is a step's usual length, or 0 if no steps are known.
// Their times may be off by `blur`.
Rhythm find_rhythm(const std::vector<Occurrence>& occurrences, Ns step_ns, bool from_other_thread = false, Ns blur = 0);

StallSizes sizes_of(std::vector<Ns>& losses);

}  // namespace gapscope
