// Whether the times of two runs can be compared.
#pragma once

#include "analyzers/compare/difference.h"
#include "analyzers/compare/run.h"

namespace gapscope {

// Gives the sides their costs, for the best unit that they all share.
void choose_unit(const std::vector<Run>& runs, std::vector<Side>& sides);

// About how many times as much work a step of `run` does. Nothing if it is about the same.
std::optional<double> work_ratio(const Side& base, const Side& run);

// An occasional cost of `side` that `other` was too short to show.
struct Unseen {
  std::string cause;  // empty for a phase
  std::string title;
  double ns = 0;  // of the side's cost
};
std::vector<Unseen> unseen_by(const Side& other, const Side& side);

}  // namespace gapscope
