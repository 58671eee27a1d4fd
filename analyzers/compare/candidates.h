// Sets what differs between two machines beside the effects that it can explain.
#pragma once

#include "analyzers/compare/comparison.h"
#include "analyzers/compare/run.h"

namespace gapscope {

// The two runs whose difference wants explaining. If `run` is the odd one out, a fact that it shares with any other
// run explains nothing.
struct Pairing {
  int64_t base = 0;
  int64_t run = 0;
  bool odd = false;
};

// Fills in `candidates` and `unexplained`.
void explain_by_machine(const std::vector<Run>& runs, const Pairing& pairing, Difference& difference);

std::vector<Candidate> explain_measurements(const std::vector<Run>& runs, const Pairing& pairing);

}  // namespace gapscope
