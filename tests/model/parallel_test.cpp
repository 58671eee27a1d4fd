#include "collectors/support/parallel.h"

#include <catch2/catch.hpp>
#include <numeric>

namespace gapscope {

TEST_CASE("what is prepared side by side is taken in order") {
  const unsigned jobs = GENERATE(1, 2, 7);
  std::vector<size_t> carried(GENERATE(1, 5));
  std::vector<size_t> taken;
  parallel_in_order(
      500, jobs, carried.size(), [&](size_t index) { carried[index % carried.size()] = index; },
      [&](size_t index) { taken.push_back(carried[index % carried.size()]); });
  std::vector<size_t> expected(500);
  std::iota(expected.begin(), expected.end(), 0);
  CHECK(taken == expected);
}

TEST_CASE("the first error in order ends the taking, on any number of threads") {
  const unsigned jobs = GENERATE(1, 2, 7);
  const bool in_taking = GENERATE(false, true);
  const auto fail_from_40 = [](size_t index) {
    if (index >= 40) throw std::runtime_error(std::to_string(index));
  };
  size_t taken = 0;
  const auto prepare = [&](size_t index) {
    if (!in_taking) fail_from_40(index);
  };
  const auto take = [&](size_t index) {
    fail_from_40(index);
    ++taken;
  };
  CHECK_THROWS_WITH(parallel_in_order(500, jobs, 9, prepare, take), "40");
  CHECK(taken == 40);
}

}  // namespace gapscope
