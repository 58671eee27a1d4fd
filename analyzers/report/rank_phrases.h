// A job's ranks, or a trace's GPUs, put into words.
#pragma once

#include "analyzers/report/report.h"

namespace gapscope {

// "Rank 5" or "Device 2", for the device at this place in Report::devices.
std::string device_label(const Report& report, size_t device);

// "rank" or "GPU": what to call the report's devices.
const char* device_noun(const Report& report);

// With the totals alone, if an older release wrote the report.
CollectiveWaits waits_of(const Report& report, size_t device);

// Null unless ranks wait for a late one.
const Observation* straggler_of(const Report& report);

// One rank, or all those that do not stand out.
struct RankRow {
  std::string label;
  std::string figures;          // "idle 32 ms of 1.22 s (2.6%); late for 4 collectives"
  std::vector<size_t> devices;  // places in Report::devices
  bool is_late = false;
  bool hangs_in_collective = false;  // or, if it is late, keeps others in one
};

// The late ranks first. A large job has a few rows and one for the rest, unless `everything` is asked for. A lone GPU
// has none.
std::vector<RankRow> rank_rows(const Report& report, bool everything);

}  // namespace gapscope
