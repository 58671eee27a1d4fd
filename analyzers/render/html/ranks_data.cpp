#include <cmath>

#include "analyzers/render/html/page_data.h"

namespace gapscope::html {
namespace {

// The mean of several devices' bins, which need not begin at the same time or be of the same length.
class MeanBins {
 public:
  MeanBins(const Interval& whole, size_t count)
      : start_(whole.start), length_(std::ceil(std::max(1.0, 1.0 * whole.length() / count))), sums_(count) {}

  void add(Ns start, Ns length, const std::vector<int64_t>& shares, double weight) {
    for (size_t i = 0; i < shares.size(); ++i) {
      if (shares[i] <= 0) continue;
      const double place = (1.0 * start - start_ + 1.0 * length * i) / length_;
      const double from = std::max(0.0, place);
      const double to = std::min<double>(sums_.size(), place + length / length_);
      if (from >= to) continue;
      for (auto bin = static_cast<size_t>(from); bin < to; ++bin)
        sums_[bin] += weight * shares[i] * (std::min<double>(to, bin + 1) - std::max<double>(from, bin));
    }
  }

  Value data() const {
    std::vector<int64_t> shares;
    shares.reserve(sums_.size());
    for (const double sum : sums_) shares.push_back(std::lround(std::min<double>(sum, Overview::kWhole)));
    while (!shares.empty() && shares.back() == 0) shares.pop_back();
    return {{"start", start_}, {"length", length_}, {"shares", shares}};
  }

 private:
  Ns start_;
  double length_;
  std::vector<double> sums_;
};

}  // namespace

Value ranks_data(const Report& report, const std::vector<RankRow>& rows, size_t most_bins) {
  Interval whole = kNoTime;
  size_t bins = 1;
  for (size_t i = 0; i < report.devices.size(); ++i) {
    const DeviceSummary& device = report.devices[i];
    if (device.span_ns > 0) whole = hull(whole, intersect({device.start_ns, device.end_ns}, kAllTime));
    bins = std::max({bins, device.overview.idle.size(), waits_of(report, i).waiting.size()});
  }
  if (rows.empty() || whole.empty()) return {};
  const auto row_data = [&](const RankRow& row) -> Value {
    MeanBins idle(whole, std::min(bins, most_bins));
    MeanBins waiting = idle;
    MeanBins late = idle;
    const double weight = 1.0 / row.devices.size();
    Interval traced = kNoTime;
    for (const size_t i : row.devices) {
      const DeviceSummary& device = report.devices[i];
      const CollectiveWaits waits = waits_of(report, i);
      idle.add(device.start_ns, device.overview.bin_ns, device.overview.idle, weight);
      waiting.add(device.start_ns, waits.bin_ns, waits.waiting, weight);
      late.add(device.start_ns, waits.bin_ns, waits.late, 1);
      if (device.span_ns > 0) traced = hull(traced, {device.start_ns, device.end_ns});
    }
    return {{"label", shown(row.label, 60)},
            {"figures", row.figures},
            {"isLate", row.is_late},
            {"hangsFrom", row.hangs_in_collective ? Value(traced.end - report.standstill->length_ns) : Value()},
            {"device", row.devices.size() == 1 ? Value(report.devices[row.devices.front()].id) : Value()},
            {"start", traced.start},
            {"end", traced.end},
            {"idle", idle.data()},
            {"waiting", waiting.data()},
            {"late", late.data()}};
  };
  return {{"noun", device_noun(report)},
          {"start", whole.start},
          {"end", whole.end},
          {"rows", first_of(rows, kMostRows, row_data)}};
}

}  // namespace gapscope::html
