// A comparison's figures as rows of words, for the terminal and the page alike.
#pragma once

#include "analyzers/compare/comparison.h"

namespace gapscope {

struct Table {
  struct Row {
    std::vector<std::string> cells;
    std::string tone;  // "good", "bad", "quiet", "total" or empty
    double bar = 0;    // from -1 to 1, where the row is worth drawing
  };
  std::vector<std::string> heads;
  std::string alignment;  // 'l' or 'r' for each column
  std::vector<Row> rows;
};

Table runs_table(const Comparison& comparison, const Workload& workload);
Table workloads_table(const Comparison& comparison);
// At most `most` parts, then the rest in one row, then the sum.
Table parts_table(const Comparison& comparison, const Workload& workload, const Difference& difference, size_t most);
Table findings_table(const Comparison& comparison, const Difference& difference);
Table facts_table(const Comparison& comparison);
Table measurements_table(const Comparison& comparison);

// "ECC off → on may explain …"
std::string candidate_text(const Candidate& candidate);

// Whether there is more to say than that the runs are alike.
bool is_eventful(const Workload& workload);

}  // namespace gapscope
