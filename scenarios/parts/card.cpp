#include "scenarios/parts/card.h"

#include <poll.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include <algorithm>
#include <system_error>

#include "probes/machine/timing.h"

namespace gapscope::scenario {

Card::Card(size_t samples_per_buffer, double bytes_per_second)
    : samples_(samples_per_buffer),
      buffer_ns_(bytes_per_second > 0 ? 1e9 * static_cast<double>(samples_ * sizeof(uint16_t)) / bytes_per_second : 0),
      buffers_(gpu::pinned_array<uint16_t>(2 * samples_)),
      interrupt_(timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC)) {
  if (interrupt_ < 0) throw std::system_error(errno, std::generic_category(), "timerfd_create");
  std::fill_n(buffers_.get(), 2 * samples_, 1);
  taken_at_.reserve(1 << 20);
}

Card::~Card() { close(interrupt_); }

const uint16_t* Card::next_buffer() {
  const size_t number = taken_at_.size();
  const int64_t full_at =
      number == 0 ? 0 : taken_at_[0] + static_cast<int64_t>(buffer_ns_ * static_cast<double>(number));
  if (full_at > machine::now_ns()) {
    const itimerspec when{.it_value = {full_at / 1'000'000'000, full_at % 1'000'000'000}};
    timerfd_settime(interrupt_, TFD_TIMER_ABSTIME, &when, nullptr);
    pollfd ready{interrupt_, POLLIN, 0};
    poll(&ready, 1, -1);
  }
  taken_at_.push_back(machine::now_ns());
  uint16_t* buffer = buffers_.get() + number % 2 * samples_;
  buffer[0] = static_cast<uint16_t>(number);
  return buffer;
}

double Card::peak_backlog_bytes() const {
  if (taken_at_.size() < 2) return 0;
  const double mean_ns =
      static_cast<double>(taken_at_.back() - taken_at_.front()) / static_cast<double>(taken_at_.size() - 1);
  const double fill_ns = buffer_ns_ > 0 ? buffer_ns_ : mean_ns;
  double waiting = 0;  // buffers
  double peak = 0;
  for (size_t i = 1; i < taken_at_.size(); ++i) {
    waiting += static_cast<double>(taken_at_[i] - taken_at_[i - 1]) / fill_ns;
    peak = std::max(peak, waiting);
    waiting = std::max(0.0, waiting - 1);
  }
  return peak * static_cast<double>(samples_ * sizeof(uint16_t));
}

}  // namespace gapscope::scenario
