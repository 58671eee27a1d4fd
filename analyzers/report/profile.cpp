#include "analyzers/report/profile.h"

namespace gapscope {

Overview coarser(const Overview& overview, size_t most_bins) {
  const size_t bins = std::min(overview.idle.size(), overview.cause.size());
  const size_t factor = std::max<size_t>(1, (bins + most_bins - 1) / most_bins);
  Overview joined{.bin_ns = overview.bin_ns * static_cast<Ns>(factor), .causes = overview.causes};
  for (size_t first = 0; first < bins; first += factor) {
    int64_t sum = 0;
    int64_t counted = 0;
    size_t worst = first;
    for (size_t bin = first; bin < std::min(bins, first + factor); ++bin) {
      if (overview.idle[bin] < 0) continue;
      sum += std::min(overview.idle[bin], Overview::kWhole);
      ++counted;
      if (overview.idle[bin] > overview.idle[worst]) worst = bin;
    }
    joined.idle.push_back(counted > 0 ? (sum + counted - 1) / counted : Overview::kNone);
    joined.cause.push_back(overview.cause[worst]);
  }
  return joined;
}

}  // namespace gapscope
