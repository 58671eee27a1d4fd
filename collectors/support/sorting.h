#pragma once

#include <algorithm>

namespace gapscope {

// A stable sort that takes linear time, and little memory, on what profilers write: a few runs that are each nearly in
// order. It takes n log n on anything else.
template <typename Iterator, typename Less>
void sort_nearly_sorted(Iterator first, Iterator last, Less less) {
  const Iterator disorder = std::is_sorted_until(first, last, less);
  if (disorder == last) return;
  if (last - first <= 256) return std::stable_sort(first, last, less);
  const Iterator middle = std::max(disorder, first + (last - first) / 2);
  if (middle != disorder) sort_nearly_sorted(first, middle, less);
  sort_nearly_sorted(middle, last, less);
  std::inplace_merge(std::upper_bound(first, middle, *middle, less), middle,
                     std::lower_bound(middle, last, middle[-1], less), less);
}

// std::partition_point, quick if the answer lies near `hint`.
template <typename Iterator, typename Before>
Iterator partition_point_near(Iterator first, Iterator last, Iterator hint, Before before) {
  std::ptrdiff_t step = 1;
  if (hint != last && before(*hint)) {
    for (; step < last - hint && before(hint[step]); step *= 2) hint += step;
    return std::partition_point(hint + 1, hint + std::min(step, last - hint), before);
  }
  for (; step <= hint - first && !before(hint[-step]); step *= 2) hint -= step;
  return std::partition_point(hint - std::min(step, hint - first), hint, before);
}

}  // namespace gapscope
