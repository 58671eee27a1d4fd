// The parts of a report that tie the ranks of one job together (docs/ranks.md).
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "collectors/model/interval.h"

namespace gapscope {

// One device's collective kernels of one name in one communicator, in order of time. The lists run side by side, which
// keeps a report small.
struct CollectiveSeries {
  int64_t device = 0;
  std::string group;  // empty if the trace does not say
  std::string name;
  std::vector<Ns> end_ns;
  std::vector<Ns> length_ns;
  std::vector<Ns> alone_ns;        // how much of it no other work overlapped
  std::vector<Ns> idle_before_ns;  // since the device's previous collective
  std::vector<int64_t> finding;    // the one with most of that idle time, or -1
};

// How one GPU waited for late ranks, and kept others waiting. The bins start at the device's start_ns, and count in
// thousandths of a bin. A list is empty if it would hold only zeros.
struct CollectiveWaits {
  Ns waited_ns = 0;
  Ns caused_ns = 0;
  int64_t came_late = 0;
  Ns bin_ns = 0;
  std::vector<int64_t> waiting;  // inside a collective, for another rank
  std::vector<int64_t> late;     // while other ranks waited for it
};

// One GPU of a job, in the job's merged report.
struct RankSummary {
  std::string label;
  std::optional<int64_t> rank;
  std::string trace;
  int64_t device = 0;                 // its id in the merged report
  std::optional<Ns> clock_offset_ns;  // added to its times to put them on the first rank's clock
  int64_t collectives = 0;
  int64_t matched = 0;
  int64_t came_late = 0;
  Ns waited_ns = 0;  // inside collectives, for other ranks
  Ns caused_ns = 0;  // the waiting of all other ranks that is charged to it
};

}  // namespace gapscope
