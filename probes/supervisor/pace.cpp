#include "probes/supervisor/pace.h"

#include <algorithm>
#include <vector>

namespace gapscope::supervisor {
namespace {

constexpr size_t kWindow = 3;  // seconds
constexpr size_t kRememberedSeconds = 600;
constexpr size_t kFewestWindows = 3;
// Of the pace that the job beats three quarters of the time, so that an uneven job is not always slow.
constexpr double kSlow = 0.85;

}  // namespace

double Pace::mean_before(size_t end) const {
  const size_t count = std::min(end, kWindow);
  double sum = 0;
  for (size_t i = end - count; i < end; ++i) sum += seconds_[i];
  return count > 0 ? sum / static_cast<double>(count) : 0;
}

void Pace::add_second(double launches) {
  if (seconds_.size() == kRememberedSeconds) seconds_.pop_front();
  seconds_.push_back(launches);
  if (recent() >= slowed_below_) slowed_below_ = 0;
  if (recent() * kSlow > explained_) explained_ = std::numeric_limits<double>::infinity();

  // The past is all but the last two windows. A time with no launches at all is a standstill, and no pace.
  std::vector<double> past;
  for (size_t end = kWindow; end + 2 * kWindow <= seconds_.size(); ++end) {
    if (const double mean = mean_before(end); mean > 0) past.push_back(mean);
  }
  if (past.size() < kFewestWindows || has_slowed()) return;
  std::ranges::sort(past);
  usual_ = past[past.size() / 2];
  // One stall lowers both windows too, but not the last second.
  const double limit = kSlow * std::min(past[past.size() / 4], explained_);
  if (launches > 0 && std::max({launches, recent(), mean_before(seconds_.size() - kWindow)}) < limit)
    slowed_below_ = limit;
}

void Pace::mark_explained() {
  explained_ = recent();
  slowed_below_ = 0;
}

}  // namespace gapscope::supervisor
