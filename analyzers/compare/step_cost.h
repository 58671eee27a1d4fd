#pragma once

#include <map>

#include "analyzers/report/report.h"

namespace gapscope {

// A report's mean step, averaged over its devices.
struct StepCost {
  struct Part {
    double ns = 0;
    double error_ns = 0;
    double count = 0;
    TimePart one;  // for the size and the medians
  };
  using Key = std::pair<std::string, std::string>;  // kind and name

  int64_t steps = 0;   // 0 if this is the cost of the whole run
  std::string marker;  // what marks a step
  double ns = 0;
  std::optional<double> error_ns;
  Ns p10_ns = 0;
  Ns median_ns = 0;
  Ns p90_ns = 0;
  std::map<Key, Part> parts;

  Part part(const Key& key) const;  // all zero if there is none
  // The half-width of the 95% interval that goes with a standard error of this run.
  double noise_of(double error) const;
};

bool has_steps(const Report& report);

StepCost step_cost(const Report& report, bool for_each_step);

}  // namespace gapscope
