#pragma once

#include <map>
#include <set>

#include "collectors/model/trace.h"

namespace gapscope::recording {

// What is known of one process's GPU records beyond the records themselves. Sets hold correlation ids.
struct Delivery {
  std::set<uint32_t> failed;   // calls that returned an error
  std::set<uint32_t> untimed;  // work whose times CUPTI lost
  bool stuck = false;          // its last work has not ended, and what follows that has not begun
  bool complete = false;       // the probe handed over its last records
};

// CUPTI's count of dropped records misses some. This marks as lost each stretch in which work may have run that a
// finished trace does not hold, and returns how many launches have none. Pauses are left unsorted.
int64_t mark_missing_work(Trace& trace, const std::map<int64_t, Delivery>& deliveries, Ns end);

}  // namespace gapscope::recording
