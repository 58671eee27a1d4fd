#pragma once

#include "analyzers/diagnose/ranks/match.h"

namespace gapscope::ranks {

// A collective in which ranks waited for one of them.
struct Delay {
  uint32_t culprit = 0;  // the member that came last, or the one that held that member up in turn
  int32_t finding = -1;  // in the culprit's report; -1 if its GPU was busy and not idle
  Ns typical = 0;        // the median wait of the others
  Ns waited = 0;         // by all of them together
  Ns exposed = 0;        // the part of that which no other work overlapped
  Ns removable = 0;      // what the job would save: no more than the culprit sat idle, if that is why it was late
  bool passed_on = false;
  Ns arrival = 0;  // of the culprit, on its own clock
};

struct Lateness {
  std::vector<Delay> delays;
  std::vector<Ns> waited;                    // by member
  std::vector<std::vector<Interval>> waits;  // by member, on its own clock
  std::optional<Delay> left_out;             // at a first collective
};

// A collective ends everywhere at once, so the rank that spent least time in it came last, and the others waited for
// the difference. That takes no clock but each GPU's own.
Lateness find_lateness(const Job& job);

}  // namespace gapscope::ranks
