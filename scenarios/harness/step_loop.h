#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "scenarios/harness/scenario.h"

namespace gapscope::scenario {

// How a loop went.
struct Timing {
  std::vector<double> step_ns;
  double wall_ns = 0;  // until the GPU had finished too
  double cpu_ns = 0;   // of the looping thread

  double steps() const { return static_cast<double>(step_ns.size()); }
  double steps_per_second() const { return steps() * 1e9 / wall_ns; }
  double mean_step_us() const { return wall_ns / steps() / 1e3; }
  double cpu_percent() const { return 100 * cpu_ns / wall_ns; }

  // The figures that every scenario has, then `more`.
  Figures figures(const Figures& more = {}) const;
};

// Calls step(0), step(1) and so on for `seconds` or until Ctrl-C, each in an NVTX range, then waits for the GPU.
Timing run_steps(double seconds, const std::function<void(size_t)>& step);

}  // namespace gapscope::scenario
