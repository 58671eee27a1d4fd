#ifdef GAPSCOPE_STAND_IN_GPU
#include "probes/cupti/buffer_pool.h"

#include <algorithm>
#include <catch2/catch.hpp>

namespace gapscope::cupti {

TEST_CASE("CUPTI's buffers follow the rate of records") {
  BufferPool pool;
  pool.fit_to_rate(50e6);
  CHECK(pool.lend().size() == 512 << 10);
  pool.fit_to_rate(0);
  CHECK(pool.lend().size() == 4 << 10);
}

TEST_CASE("CUPTI's buffers lie apart, keep within their bound, and are zeroed for each loan") {
  BufferPool pool;
  for (const double rate : {50e6, 0.0, 50e6}) {
    pool.fit_to_rate(rate);
    std::vector<BufferPool::Buffer> lent;
    for (auto buffer = pool.lend(); !buffer.empty(); buffer = pool.lend()) lent.push_back(buffer);
    CHECK(lent.size() == 224);
    size_t bytes = 0;
    for (const auto buffer : lent) {
      REQUIRE(std::ranges::count(buffer, 0) == std::ssize(buffer));
      std::ranges::fill(buffer, 1);
      bytes += buffer.size();
      pool.take_back(buffer);
    }
    CHECK(bytes <= 42'000'000);
    pool.discard();
  }
}

}  // namespace gapscope::cupti
#endif
