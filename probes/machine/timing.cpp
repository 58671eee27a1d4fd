#include "probes/machine/timing.h"

#include <algorithm>
#include <cmath>
#include <ctime>

namespace gapscope::machine {
namespace {

int64_t read_clock(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return time.tv_sec * int64_t{1'000'000'000} + time.tv_nsec;
}

}  // namespace

int64_t now_ns() { return read_clock(CLOCK_MONOTONIC); }
int64_t thread_cpu_ns() { return read_clock(CLOCK_THREAD_CPUTIME_ID); }

Spread spread_of(std::vector<double> values) {
  if (values.empty()) return {};
  std::sort(values.begin(), values.end());
  const auto at = [&](double share) { return values[std::lround(share * static_cast<double>(values.size() - 1))]; };
  return {values.size(), at(0), at(0.1), at(0.5), at(0.9), at(0.99), at(1)};
}

Spread sample_for(int64_t budget_ns, const std::function<double()>& sample) {
  constexpr size_t kEnough = 2000;
  const int64_t deadline = now_ns() + budget_ns;
  sample();
  std::vector<double> values;
  do {
    values.push_back(sample());
  } while (values.size() < kEnough && now_ns() < deadline);
  return spread_of(std::move(values));
}

}  // namespace gapscope::machine
