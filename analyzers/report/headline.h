// What a report puts first, for every output format that people read.
#pragma once

#include "analyzers/report/report.h"

namespace gapscope {

// "NVIDIA H100, 4.20 s: GPU idle 266 ms (6.3%)."
std::string headline_figures(const Report& report);

// The sentences that follow the figures. Any may be empty.
struct Verdict {
  std::string warm_up;
  std::string main;
  std::string ending;  // what the job was doing when the trace ended
};
Verdict verdict_sentences(const Report& report);

// The same as one text.
std::string headline_verdict(const Report& report);

}  // namespace gapscope
