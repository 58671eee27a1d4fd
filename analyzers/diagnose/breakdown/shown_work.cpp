#include <unordered_map>

#include "analyzers/diagnose/breakdown/profile.h"

namespace gapscope {
namespace {

// The pieces of work to show, as merged ranges of places in Device::work.
std::vector<Interval> places_to_show(const DeviceGaps& gaps, const Report& report, int64_t most) {
  const std::vector<GpuWork>& work = gaps.device->work;
  const auto place_of = [&](Ns time) -> int64_t {
    return std::partition_point(work.begin(), work.end(), [&](const GpuWork& one) { return one.start < time; }) -
           work.begin();
  };
  const Interval all{std::max<int64_t>(0, place_of(gaps.span.front().start) - 1), place_of(gaps.span.back().end)};
  if (all.length() <= most) return {all};
  std::vector<int64_t> centres;
  for (const GapStory& story : report.stories) {
    if (story.gap.device == gaps.device->id) centres.push_back(place_of(story.gap.end_ns));
  }
  for (const Finding& finding : report.findings) {
    const auto& worst = finding.worst_stall;
    if (worst && worst->device == gaps.device->id) centres.push_back(place_of(worst->gap_end_ns));
  }
  if (centres.empty()) centres.push_back(all.start + all.length() / 2);
  const int64_t reach = most / std::ssize(centres) / 2;
  std::vector<Interval> places;
  places.reserve(centres.size());
  for (const int64_t centre : centres) places.push_back(intersect({centre - reach, centre + reach}, all));
  return merged(std::move(places));
}

}  // namespace

void add_work_to_overviews(const Trace& trace, const std::vector<DeviceGaps>& devices, size_t most, Report& report) {
  for (size_t i = 0; i < devices.size() && most > 0; ++i) {
    if (devices[i].span.empty()) continue;
    const std::vector<GpuWork>& all = devices[i].device->work;
    Overview& overview = report.devices[i].overview;
    std::unordered_map<StringId, uint32_t> names;
    for (const Interval& places : places_to_show(devices[i], report, most / devices.size())) {
      if (places.empty()) continue;
      for (int64_t place = places.start; place < places.end; ++place) {
        const GpuWork& work = all[place];
        const auto [name, is_new] = names.try_emplace(work.name, overview.work_names.size());
        if (is_new) overview.work_names.push_back(trace[work.name]);
        overview.work.push_back({work, name->second, work.computes()});
      }
      overview.work_known.push_back(
          {all[places.start].start, places.end < std::ssize(all) ? all[places.end].start : devices[i].span.back().end});
    }
  }
}

}  // namespace gapscope
