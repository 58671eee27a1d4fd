#pragma once

#include <ostream>

#include "analyzers/watch/ledger.h"

namespace gapscope {

// In Prometheus's text format. The labels tell this job from the others on the machine.
void write_metrics(const WatchTotals& totals, bool running, const std::map<std::string, std::string>& labels,
                   std::ostream& out);

}  // namespace gapscope
