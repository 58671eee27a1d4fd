#include "analyzers/diagnose/pipeline/gap_list.h"

#include <fmt/core.h>

#include <set>
#include <tuple>

#include "analyzers/diagnose/pipeline/story.h"
#include "analyzers/report/words/quantities.h"
#include "collectors/support/error.h"
#include "collectors/support/parallel.h"
#include "collectors/support/statistics.h"

namespace gapscope {

GapList::GapList(const IndexedTrace& index, const std::vector<DeviceGaps>& devices, const std::vector<Tally>& tallies,
                 Ns min_gap, size_t most_gaps, unsigned jobs)
    : index_(index), tallies_(tallies) {
  for (size_t i = 0; i < tallies.size(); ++i) {
    for (const TallyKey& key : tallies[i].keys) finding_of_[key] = static_cast<int64_t>(i);
  }
  const auto order = [](const Place& place) { return std::pair{place.gap->start, place.device->id}; };
  const auto keep_longest = [&] {
    if (places_.size() <= most_gaps) return;
    std::nth_element(places_.begin(), places_.begin() + most_gaps, places_.end(), [&](const Place& a, const Place& b) {
      return std::pair{-a.gap->length(), order(a)} < std::pair{-b.gap->length(), order(b)};
    });
    places_.resize(most_gaps);
  };
  for (const DeviceGaps& device : devices) {
    for (const Gap& gap : device.gaps) {
      if (gap.length() >= min_gap) places_.push_back({device.device, &gap, device.warm_up.holds(gap)});
      if (places_.size() == 4 * most_gaps) keep_longest();
    }
  }
  keep_longest();
  std::sort(places_.begin(), places_.end(), [&](const Place& a, const Place& b) { return order(a) < order(b); });

  listed_.resize(places_.size());
  parallel_for(places_.size(), jobs, [&](size_t i) {
    std::map<int64_t, Ns> by_finding;
    std::map<Cause, Ns> by_cause;
    for (const Slice& slice : slices_of(places_[i], &by_finding)) by_cause[slice.cause] += slice.length();
    const Cause cause = heaviest(by_cause).first;
    std::erase_if(by_finding, [&](const auto& entry) { return tallies[entry.first].cause != cause; });
    listed_[i] = {static_cast<int64_t>(i) + 1, places_[i].device->id,      places_[i].gap->start, places_[i].gap->end,
                  std::string(id_of(cause)),   heaviest(by_finding).first, places_[i].warm_up};
  });
}

std::vector<Slice> GapList::slices_of(const Place& place, std::map<int64_t, Ns>* by_finding) const {
  std::vector<Slice> slices;
  blame_gap(index_, *place.device, *place.gap, slices);
  for (Slice& slice : slices) {
    const int64_t finding = finding_of_.at(key_of(index_.trace, slice, place.warm_up));
    slice.cause = tallies_[finding].cause;
    if (by_finding != nullptr) (*by_finding)[finding] += slice.length();
  }
  return slices;
}

std::vector<GapStory> GapList::stories(std::vector<int64_t> numbers, size_t longest) const {
  for (const int64_t number : numbers) {
    if (number < 1 || number > std::ssize(listed_)) {
      throw UserError(fmt::format("there is no gap {}: the report lists {} (--min-gap lists shorter ones)", number,
                                  count_text(std::ssize(listed_), "gap")));
    }
  }
  // Each finding's longest gap comes before any finding's second longest.
  std::vector<ListedGap> by_length = longest > 0 ? listed_ : std::vector<ListedGap>{};
  std::stable_sort(by_length.begin(), by_length.end(), [](const ListedGap& a, const ListedGap& b) {
    return a.end_ns - a.start_ns > b.end_ns - b.start_ns;
  });
  std::map<int64_t, size_t> turns;
  std::set<std::tuple<size_t, int64_t, int64_t>> queue;
  for (const ListedGap& gap : by_length) queue.emplace(turns[gap.finding]++, gap.finding, gap.number);
  for (auto next = queue.begin(); next != queue.end() && longest-- > 0; ++next) numbers.push_back(std::get<2>(*next));

  std::vector<GapStory> stories;
  for (const int64_t number : std::set(numbers.begin(), numbers.end())) {
    const Place& place = places_[number - 1];
    stories.push_back(tell_story(index_, *place.device, *place.gap, slices_of(place)));
    stories.back().gap = listed_[number - 1];
  }
  return stories;
}

}  // namespace gapscope
