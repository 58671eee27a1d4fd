#include "collectors/support/sorting.h"

#include <catch2/catch.hpp>
#include <numeric>
#include <random>
#include <vector>

namespace gapscope {

TEST_CASE("sort_nearly_sorted is a stable sort, whatever the disorder") {
  std::mt19937 random(5);
  const auto by_key = [](const auto& a, const auto& b) { return a.first < b.first; };
  for (int round = 0; round < 60; ++round) {
    std::vector<std::pair<unsigned, size_t>> items(random() % 3000);
    const size_t run = 1 + random() % 3000;
    const unsigned jitter = 1U << random() % 12;
    for (size_t i = 0; i < items.size(); ++i) items[i] = {i % run / 2 + random() % jitter, i};
    auto expected = items;
    std::stable_sort(expected.begin(), expected.end(), by_key);
    sort_nearly_sorted(items.begin(), items.end(), by_key);
    REQUIRE((items == expected));
  }
}

TEST_CASE("partition_point_near finds the same point from any hint") {
  for (int size = 0; size < 24; ++size) {
    std::vector<int> values(size);
    std::iota(values.begin(), values.end(), 0);
    for (int point = 0; point <= size; ++point) {
      for (int hint = 0; hint <= size; ++hint) {
        const auto found = partition_point_near(values.begin(), values.end(), values.begin() + hint,
                                                [&](int value) { return value < point; });
        REQUIRE(found - values.begin() == point);
      }
    }
  }
}

}  // namespace gapscope
