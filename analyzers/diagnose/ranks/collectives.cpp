#include "analyzers/diagnose/ranks/collectives.h"

#include <fmt/core.h>

#include <tuple>

#include "analyzers/report/words/quantities.h"
#include "collectors/model/collectives.h"
#include "collectors/support/statistics.h"

namespace gapscope {
namespace {

// For each device; it keeps a report under a megabyte.
constexpr size_t kMostCollectives = 10'000;

struct CollectiveRun {
  const GpuWork* work = nullptr;
  Interval before;  // from the previous collective's end
  std::map<int64_t, Ns> idle_by_finding;
};

// Ranks wait for each other in collectives, so time in those is no sign of progress.
std::vector<Interval> time_in_other_work(const Device& device, const std::vector<std::optional<std::string>>& names) {
  std::vector<Interval> busy;
  for (const GpuWork& work : device.work) {
    if (names[static_cast<size_t>(work.name)]) continue;
    if (busy.empty() || work.start > busy.back().end) busy.push_back(work);
    busy.back().end = std::max(busy.back().end, work.end);
  }
  return busy;
}

std::vector<CollectiveRun> runs_on(const DeviceGaps& device, const std::vector<std::optional<std::string>>& names) {
  std::vector<CollectiveRun> runs;
  Ns reached = -kForever;
  for (const GpuWork& work : device.device->work) {
    if (!names[static_cast<size_t>(work.name)] || work.kind != WorkKind::kKernel) continue;
    if (event_at(device.span, work.start) != nullptr)
      runs.push_back({&work, {std::min(reached, work.start), work.start}});
    reached = std::max(reached, work.end);
    if (runs.size() > kMostCollectives) break;
  }
  return runs;
}

void charge_idle_time(const DeviceGaps& device, uint32_t index, const std::vector<Tally>& tallies,
                      std::vector<CollectiveRun>& runs) {
  for (size_t finding = 0; finding < tallies.size(); ++finding) {
    auto run = runs.begin();
    for (const Tally::Share& share : tallies[finding].shares) {
      if (share.device != index) continue;
      while (run != runs.end() && run->before.end < device.gaps[share.gap].end) ++run;
      if (run == runs.end()) break;
      run->idle_by_finding[static_cast<int64_t>(finding)] += share.lost;
    }
  }
}

}  // namespace

void add_collectives(const Trace& trace, const std::vector<DeviceGaps>& devices, const std::vector<Tally>& tallies,
                     Report& report) {
  report.rank = trace.rank;
  report.world_size = trace.world_size;
  std::vector<std::optional<std::string>> names;
  names.reserve(trace.strings.size());
  for (size_t id = 0; id < trace.strings.size(); ++id)
    names.push_back(collective_named(trace[static_cast<StringId>(id)]));
  if (std::none_of(names.begin(), names.end(), [](const auto& name) { return name.has_value(); })) return;
  std::map<std::pair<StreamId, Ns>, StringId> groups;
  for (const Membership& membership : trace.memberships)
    groups[{membership.stream, membership.start}] = membership.group;

  bool cut_short = false;
  for (uint32_t index = 0; index < devices.size(); ++index) {
    const Device& device = *devices[index].device;
    auto runs = runs_on(devices[index], names);
    if (runs.empty()) continue;
    if (runs.size() > kMostCollectives) {
      runs.pop_back();
      cut_short = true;
    }
    charge_idle_time(devices[index], index, tallies, runs);
    const std::vector<Interval> other_work = time_in_other_work(device, names);
    std::map<std::pair<std::string, std::string>, CollectiveSeries> all;
    for (const CollectiveRun& run : runs) {
      const GpuWork& work = *run.work;
      const std::string& group = trace[groups[{work.stream, work.start}]];
      const std::string& name = *names[static_cast<size_t>(work.name)];
      CollectiveSeries& series = all.try_emplace({group, name}, CollectiveSeries{device.id, group, name}).first->second;
      series.end_ns.push_back(work.end);
      series.length_ns.push_back(work.length());
      series.alone_ns.push_back(work.length() - covered(other_work, work));
      series.idle_before_ns.push_back(covered(devices[index].gaps, run.before));
      series.finding.push_back(run.idle_by_finding.empty() ? -1 : heaviest(run.idle_by_finding).first);
    }
    for (auto& [key, series] : all) report.collectives.push_back(std::move(series));
  }
  if (cut_short) {
    report.warnings.push_back(fmt::format(
        "Only the first {} collectives of each GPU are used to find late ranks. To look at later ones, use --from.",
        number_text(kMostCollectives)));
  }
}

}  // namespace gapscope
