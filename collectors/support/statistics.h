#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <vector>

namespace gapscope {

// The value at rank `share` (0 to 1), or 0 if there are none. Reorders `values`.
template <typename T>
T quantile_in_place(std::vector<T>& values, double share) {
  if (values.empty()) return T{};
  const auto rank = values.begin() + std::lround(share * static_cast<double>(values.size() - 1));
  std::nth_element(values.begin(), rank, values.end());
  return *rank;
}

template <typename T>
T median(std::vector<T> values) {
  return quantile_in_place(values, 0.5);
}

// From each value to the next.
template <typename T>
std::vector<T> differences(const std::vector<T>& values) {
  std::vector<T> steps;
  steps.reserve(values.size());
  for (size_t i = 1; i < values.size(); ++i) steps.push_back(values[i] - values[i - 1]);
  return steps;
}

// The entry with the largest weight, the first of equals; a default one if there are none.
template <typename Key, typename Weight>
std::pair<Key, Weight> heaviest(const std::map<Key, Weight>& weights) {
  const auto found = std::max_element(weights.begin(), weights.end(),
                                      [](const auto& a, const auto& b) { return a.second < b.second; });
  return found == weights.end() ? std::pair<Key, Weight>{} : std::pair<Key, Weight>(*found);
}

}  // namespace gapscope
