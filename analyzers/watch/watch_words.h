// What a watch prints.
#pragma once

#include "analyzers/watch/ledger.h"

namespace gapscope {

std::vector<std::string> news_lines(const News& news);
std::string watch_summary(const WatchTotals& totals);

}  // namespace gapscope
