#include "analyzers/report/rank_phrases.h"

#include <fmt/core.h>

#include <numeric>

#include "analyzers/report/phrases.h"
#include "analyzers/report/words/quantities.h"
#include "collectors/support/statistics.h"

namespace gapscope {
namespace {

constexpr size_t kMostRankRows = 8;
constexpr size_t kRowsOfLargeJob = 4;

double idle_share_of(const DeviceSummary& device) {
  const DeviceSummary steady = device.after_warm_up();
  return share_of(steady.idle_ns, steady.span_ns);
}

// In a job that hangs in a collective: whether this device's rank has entered it.
std::optional<bool> has_entered(const Report& report, size_t device) {
  const auto rank = device < report.ranks.size() ? report.ranks[device].rank : report.devices[device].rank;
  if (!rank || !report.is_hung() || !report.standstill) return std::nullopt;
  const std::vector<Place>& places = report.standstill->ranks;
  if (std::ranges::count(places, "collective", &Place::state) == 0) return std::nullopt;
  const auto own =
      std::ranges::find_if(places, [&](const Place& one) { return std::ranges::count(one.ranks, *rank) > 0; });
  return own != places.end() ? std::optional(own->state == "collective") : std::nullopt;
}

std::vector<size_t> missing_from_collective(const Report& report) {
  std::vector<size_t> missing;
  for (size_t i = 0; i < report.devices.size(); ++i) {
    if (has_entered(report, i) == false) missing.push_back(i);
  }
  return missing;
}

// The one that causes most of the waiting, and any that cause a quarter as much; the worst first.
std::vector<size_t> late_devices(const Report& report) {
  if (report.is_hung()) return missing_from_collective(report);
  if (straggler_of(report) == nullptr) return {};
  std::vector<std::pair<Ns, size_t>> ranked;
  for (size_t i = 0; i < report.devices.size(); ++i) ranked.emplace_back(-waits_of(report, i).caused_ns, i);
  std::ranges::sort(ranked);
  std::vector<size_t> late;
  for (const auto& [caused, device] : ranked) {
    if (caused < 0 && caused <= ranked.front().first / 4) late.push_back(device);
  }
  return late;
}

// Those that are clearly idler than most, the idlest first.
std::vector<size_t> idle_devices(const Report& report) {
  std::vector<double> shares;
  shares.reserve(report.devices.size());
  for (const DeviceSummary& device : report.devices) shares.push_back(idle_share_of(device));
  const double usual = median(shares);
  std::vector<size_t> idle;
  for (size_t i = 0; i < shares.size(); ++i) {
    if (shares[i] > 1.25 * usual + kUnhealthyIdleShare) idle.push_back(i);
  }
  std::ranges::stable_sort(idle, std::greater(), [&](size_t i) { return shares[i]; });
  return idle;
}

RankRow row_of_one(const Report& report, size_t device, bool is_late) {
  const CollectiveWaits waits = waits_of(report, device);
  const auto entered = has_entered(report, device);
  std::string figures = !entered ? "" : *entered ? "stuck in the collective; " : "has not entered the collective; ";
  if (waits.came_late > 0 && !entered)
    figures += fmt::format("late for {}; ", count_text(waits.came_late, "collective"));
  figures += idle_text(report.devices[device]);
  if (waits.waited_ns > 0) figures += fmt::format("; waits {} for late ranks", duration_text(waits.waited_ns));
  return {device_label(report, device), figures, {device}, is_late, entered.has_value()};
}

RankRow row_of_many(const Report& report, const std::vector<size_t>& devices) {
  std::vector<double> shares;
  Ns waited = 0;
  int64_t late = 0;
  for (const size_t i : devices) {
    const CollectiveWaits waits = waits_of(report, i);
    shares.push_back(idle_share_of(report.devices[i]));
    waited += waits.waited_ns;
    late += waits.came_late > 0 ? 1 : 0;
  }
  const std::string least = percent_text(std::ranges::min(shares));
  const std::string most = percent_text(std::ranges::max(shares));
  std::string figures = fmt::format("each is idle {}{} of the time{}", least, most == least ? "" : " to " + most,
                                    report.has_warm_up() ? " after its warm-up" : "");
  if (waited > 0)
    figures += fmt::format(", and waits {} on average for late ranks", duration_text(waited / std::ssize(devices)));
  if (late > 0) figures += fmt::format("; {} of them {} sometimes late", late, late == 1 ? "is" : "are");
  return {(devices.size() == report.devices.size() ? "All " : "The other ") +
              count_text(std::ssize(devices), device_noun(report)),
          figures, devices, false,
          std::ranges::all_of(devices, [&](size_t i) { return has_entered(report, i) == true; })};
}

}  // namespace

std::string device_label(const Report& report, size_t device) {
  const DeviceSummary& summary = report.devices[device];
  if (device >= report.ranks.size())
    return summary.rank ? fmt::format("Rank {}", *summary.rank) : fmt::format("Device {}", summary.id);
  const std::string& label = report.ranks[device].label;
  return label.starts_with("rank ")     ? "R" + label.substr(1)
         : label.starts_with("device ") ? "D" + label.substr(1)
                                        : label;
}

const char* device_noun(const Report& report) {
  const bool are_ranks = report.ranks.empty()
                             ? std::ranges::any_of(report.devices, [](const auto& one) { return one.rank.has_value(); })
                             : report.ranks.front().rank.has_value();
  return are_ranks ? "rank" : "GPU";
}

CollectiveWaits waits_of(const Report& report, size_t device) {
  const RankSummary totals = device < report.ranks.size() ? report.ranks[device] : RankSummary{};
  return report.devices[device].collective_waits.value_or(
      CollectiveWaits{totals.waited_ns, totals.caused_ns, totals.came_late});
}

const Observation* straggler_of(const Report& report) {
  const auto found = std::ranges::find(report.observations, "straggler", &Observation::kind);
  return found != report.observations.end() ? &*found : nullptr;
}

std::vector<RankRow> rank_rows(const Report& report, bool everything) {
  if (report.devices.size() < (report.ranks.empty() ? 2 : 1)) return {};
  const bool folds = !everything && report.devices.size() > kMostRankRows;
  std::vector<RankRow> rows;
  std::vector<size_t> rest(report.devices.size());
  std::iota(rest.begin(), rest.end(), 0);
  const auto add = [&](const std::vector<size_t>& devices, bool are_late) {
    for (const size_t device : devices) {
      if ((!folds || rows.size() < kRowsOfLargeJob) && std::erase(rest, device) > 0)
        rows.push_back(row_of_one(report, device, are_late));
    }
  };
  add(late_devices(report), true);
  add(folds ? idle_devices(report) : std::vector(rest), false);
  if (folds) rows.push_back(row_of_many(report, rest));
  return rows;
}

}  // namespace gapscope
