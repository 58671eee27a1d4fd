// What differs between the machines of the runs, and what that can explain.
#pragma once

#include "analyzers/compare/comparison.h"
#include "analyzers/compare/run.h"

namespace gapscope {

std::vector<FactRow> differing_facts(const std::vector<Run>& runs);

std::vector<MeasurementRow> measurement_rows(const std::vector<Run>& runs);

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

// The value that stands far from all the others, if they agree among themselves. `noise` is a share.
std::optional<size_t> odd_value(const std::vector<double>& values, double noise);

}  // namespace gapscope
