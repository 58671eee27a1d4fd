#include "analyzers/compare/odd_value.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace gapscope {

std::optional<size_t> odd_value(const std::vector<double>& values, double noise) {
  constexpr double kLeastOddShare = 0.05;
  const size_t count = values.size();
  if (count < 3) return std::nullopt;
  std::vector<size_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](size_t a, size_t b) { return values[a] < values[b]; });
  const auto apart = [&](size_t low, size_t high) { return std::log(values[order[high]] / values[order[low]]); };
  const double least = std::log1p(std::max(noise, kLeastOddShare));
  if (apart(count - 2, count - 1) > std::max(least, 2 * apart(0, count - 2))) return order.back();
  if (apart(0, 1) > std::max(least, 2 * apart(1, count - 1))) return order.front();
  return std::nullopt;
}

}  // namespace gapscope
