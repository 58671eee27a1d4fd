#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

namespace gapscope::machine {

int64_t now_ns();         // on CLOCK_MONOTONIC
int64_t thread_cpu_ns();  // what the calling thread has used

// The nanoseconds that `action` takes.
template <typename Action>
double time_ns(Action&& action) {
  const int64_t start = now_ns();
  action();
  return static_cast<double>(now_ns() - start);
}

struct Spread {
  size_t samples = 0;
  double min = 0;
  double p10 = 0;
  double median = 0;
  double p90 = 0;
  double p99 = 0;
  double max = 0;
};

// All zero if there are no values.
Spread spread_of(std::vector<double> values);

// Takes one sample to warm up and drops it, then samples until `budget_ns` is spent: at least one, 2,000 at most.
Spread sample_for(int64_t budget_ns, const std::function<double()>& sample);

}  // namespace gapscope::machine
