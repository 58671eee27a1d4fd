// The parts of a report that say where a job stands, if it was seen with no GPU work for long (docs/hangs.md).
#pragma once

#include "analyzers/report/actor.h"
#include "collectors/model/interval.h"

namespace gapscope {

// Threads, or the launching threads of ranks, that stand in the same place.
struct Place {
  int64_t count = 0;
  std::vector<int64_t> ranks;  // sorted
  std::string state;           // of ranks: "collective", "stuck", "waiting" or "working"
  Actor example;
};

struct StandstillSummary {
  Ns length_ns = 0;
  std::string seen;            // a sentence
  std::vector<Place> threads;  // the commonest first
  std::vector<Place> ranks;
  bool waits_for_requests = false;
};

// Adds it to the one that is in the same place, or else to the list.
void fold_into(std::vector<Place>& places, Place place);

// "ranks 0-6 and 9"
std::string ranks_text(const std::vector<int64_t>& ranks);

}  // namespace gapscope
