#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <vector>

namespace gapscope {

// The values at these rising ranks (0 to 1), or 0 if there are none. Reorders `values`.
template <typename T, size_t N>
std::array<T, N> quantiles_in_place(std::vector<T>& values, const double (&shares)[N]) {
  std::array<T, N> found{};
  auto rest = values.begin();
  for (size_t i = 0; i < N && !values.empty(); ++i) {
    const auto rank = values.begin() + std::lround(shares[i] * static_cast<double>(values.size() - 1));
    std::nth_element(rest, rank, values.end());
    found[i] = *rank;
    rest = rank;
  }
  return found;
}

template <typename T>
T quantile_in_place(std::vector<T>& values, double share) {
  return quantiles_in_place(values, {share})[0];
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
