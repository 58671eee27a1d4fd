#pragma once

#include <array>
#include <optional>
#include <vector>

#include "analyzers/diagnose/index/timeline.h"
#include "analyzers/diagnose/names/names.h"

namespace gapscope {

// What the CPU samples within some stretches of a thread say.
struct RunningCode {
  int64_t samples = 0;
  double expected = 0;         // had it been in user mode throughout; 0 if that cannot be known
  std::optional<Code> mostly;  // the code of more than half of them
};

inline RunningCode running_code(const Trace& trace, const Names& names, const Thread& thread,
                                const std::vector<Interval>& parts) {
  RunningCode running;
  std::array<int64_t, kKindsOfCode> counts{};
  for (const Interval& part : parts) {
    for (const Sample& sample : samples_in(thread, part)) {
      ++running.samples;
      ++counts[static_cast<size_t>(names[sample.stack].doing)];
    }
    if (trace.sample_period > 0)
      running.expected += static_cast<double>(part.length()) / static_cast<double>(trace.sample_period);
  }
  const auto* const top = std::max_element(counts.begin(), counts.end());
  if (is_most_of(*top, running.samples)) running.mostly = static_cast<Code>(top - counts.begin());
  return running;
}

}  // namespace gapscope
