#pragma once

#include <set>

#include "analyzers/diagnose/hangs/standing.h"

namespace gapscope {

// Who waits for whom, from one thread on, as far as it can be followed.
struct Trail {
  struct Stop : Standing {
    // To the next stop. Nothing if that was picked as the only one that could end the wait.
    std::optional<Tie> onward;
  };

  std::vector<Stop> stops;
  std::optional<size_t> cycle_start;  // the stop that the last one waits for

  const Stop& far_end() const { return stops.back(); }
};

// Follows the waits that last through one window.
class Trails {
 public:
  Trails(const IndexedTrace& index, const Interval& window) : index_(index), window_(window) {}

  const Standing& standing(ThreadId thread);
  Trail from(ThreadId thread);

 private:
  struct Lead {
    ThreadId thread = ThreadId::kNone;
    std::optional<Tie> tie;
    size_t from = 0;  // the lead that it was found by
  };

  std::optional<Tie> sure_tie(const Standing& waiter, const Trail& trail) const;
  std::vector<Lead> leads_of(ThreadId waiter, std::set<int64_t>& searched);
  std::vector<Lead> way_to_suspect(const Trail& trail);

  const IndexedTrace& index_;
  Interval window_;
  std::map<ThreadId, Standing> standings_;
};

// Whether it waits as an idle worker does: on a queue or a condition, for whatever comes.
bool waits_for_work(const IndexedTrace& index, const Standing& standing);

}  // namespace gapscope
