#include "analyzers/diagnose/pipeline/gap_list.h"

#include <fmt/core.h>

#include <set>
#include <tuple>

#include "analyzers/diagnose/pipeline/story.h"
#include "analyzers/report/listing.h"
#include "analyzers/report/words/quantities.h"
#include "collectors/support/error.h"
#include "collectors/support/statistics.h"

namespace gapscope {

GapList::GapList(const std::vector<DeviceGaps>& devices, Ns min_gap, size_t most_gaps) : devices_(devices) {
  const auto by_time = [&](const GapPlace& place) { return std::pair{gap_at(place).start, place.first}; };
  const auto by_length = [&](const GapPlace& place) { return std::pair{-gap_at(place).length(), by_time(place)}; };
  const auto keep_longest = [&] {
    if (places_.size() <= most_gaps) return;
    std::ranges::nth_element(places_, places_.begin() + most_gaps, {}, by_length);
    places_.resize(most_gaps);
  };
  for (uint32_t device = 0; device < devices.size(); ++device) {
    if (devices[device].longest_ns < min_gap) continue;
    for (uint32_t gap = 0; gap < devices[device].gaps.size(); ++gap) {
      if (gap_at({device, gap}).length() >= min_gap) places_.emplace_back(device, gap);
      if (places_.size() == 4 * most_gaps) keep_longest();
    }
  }
  keep_longest();
  std::ranges::sort(places_, {}, by_time);
}

std::vector<GapPlace> GapList::to_tell(const std::vector<int64_t>& numbers, size_t longest) const {
  // Which are the longest of each finding is not known before they are blamed.
  std::set<GapPlace> wanted(places_.begin(), longest > 0 ? places_.end() : places_.begin());
  for (const int64_t number : numbers) {
    if (number < 1 || number > std::ssize(places_)) {
      throw UserError(fmt::format("there is no gap {}: the report lists {} (--min-gap lists shorter ones)", number,
                                  count_text(std::ssize(places_), "gap")));
    }
    wanted.insert(places_[number - 1]);
  }
  return {wanted.begin(), wanted.end()};
}

std::vector<ListedGap> GapList::gaps(const std::vector<Tally>& tallies) const {
  std::map<GapPlace, std::map<int64_t, Ns>> by_finding;
  Ns shortest = kForever;
  for (const GapPlace& place : places_) {
    by_finding[place];
    shortest = std::min(shortest, gap_at(place).length());
  }
  for (size_t finding = 0; finding < tallies.size() && !places_.empty(); ++finding) {
    for (const Tally::Share& share : tallies[finding].shares) {
      if (gap_at({share.device, share.gap}).length() < shortest) continue;
      if (const auto listed = by_finding.find({share.device, share.gap}); listed != by_finding.end())
        listed->second[static_cast<int64_t>(finding)] = share.lost;
    }
  }
  std::vector<ListedGap> listed;
  for (const GapPlace& place : places_) {
    auto& findings = by_finding[place];
    std::map<Cause, Ns> by_cause;
    for (const auto& [finding, lost] : findings) by_cause[tallies[finding].cause] += lost;
    const Cause cause = heaviest(by_cause).first;
    std::erase_if(findings, [&](const auto& entry) { return tallies[entry.first].cause != cause; });
    const DeviceGaps& device = devices_[place.first];
    const Gap& gap = gap_at(place);
    listed.push_back({std::ssize(listed) + 1, device.device->id, gap.start, gap.end, std::string(id_of(cause)),
                      heaviest(findings).first, device.warm_up.holds(gap)});
  }
  return listed;
}

std::vector<GapStory> GapList::stories(const IndexedTrace& index, const Blamed& blamed, const Report& report,
                                       const std::vector<int64_t>& numbers, size_t longest) const {
  const std::vector<ListedGap>& listed = report.gaps;
  // Each finding's worst gap comes first, and its longest before any finding's second longest.
  std::vector<ListedGap> by_length = longest > 0 ? listed : std::vector<ListedGap>{};
  std::stable_sort(by_length.begin(), by_length.end(), [](const ListedGap& a, const ListedGap& b) {
    return a.end_ns - a.start_ns > b.end_ns - b.start_ns;
  });
  std::map<int64_t, size_t> turns;
  std::set<std::tuple<size_t, int64_t, int64_t>> queue;
  for (const ListedGap& gap : by_length) queue.emplace(++turns[gap.finding], gap.finding, gap.number);
  for (size_t i = 0; i < report.findings.size(); ++i) {
    if (const ListedGap* worst = worst_gap_of(report, report.findings[i])) queue.emplace(0, i, worst->number);
  }
  std::set<int64_t> chosen;
  for (auto next = queue.begin(); next != queue.end() && chosen.size() < longest; ++next)
    chosen.insert(std::get<2>(*next));
  chosen.insert(numbers.begin(), numbers.end());

  CausesByKey causes;
  for (const Tally& tally : blamed.tallies) {
    for (const TallyKey& key : tally.keys) causes[key] = tally.cause;
  }
  std::vector<GapStory> stories;
  for (const int64_t number : chosen) {
    const GapPlace& place = places_[number - 1];
    stories.push_back(tell_story(index, *devices_[place.first].device, gap_at(place), blamed.parts.at(place), causes));
    stories.back().gap = listed[number - 1];
  }
  return stories;
}

}  // namespace gapscope
