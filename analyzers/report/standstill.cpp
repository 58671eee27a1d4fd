#include "analyzers/report/standstill.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "analyzers/report/words/quantities.h"

namespace gapscope {

void fold_into(std::vector<Place>& places, Place place) {
  const auto key_of = [](const Place& one) {
    const Actor& at = one.example;
    return std::tuple<const std::string&, const std::string&, const std::string&, std::string_view>(
        one.state, at.location, at.function, one.state.empty() ? at.call : std::string_view());
  };
  const auto same = std::ranges::find_if(places, [&](const Place& one) { return key_of(one) == key_of(place); });
  if (same == places.end()) return places.push_back(std::move(place));
  same->count += place.count;
  const auto added = same->ranks.insert(same->ranks.end(), place.ranks.begin(), place.ranks.end());
  std::inplace_merge(same->ranks.begin(), added, same->ranks.end());
}

std::string ranks_text(const std::vector<int64_t>& ranks) {
  constexpr size_t kMostRuns = 4;
  std::vector<std::string> runs;
  auto first = ranks.begin();
  while (first != ranks.end() && runs.size() < kMostRuns) {
    const auto jump = std::adjacent_find(first, ranks.end(), [](int64_t a, int64_t b) { return b - 1 != a; });
    const auto last = jump != ranks.end() ? jump : ranks.end() - 1;
    runs.push_back(first == last ? std::to_string(*first) : fmt::format("{}-{}", *first, *last));
    first = last + 1;
  }
  if (first != ranks.end()) runs.push_back(fmt::format("{} more", ranks.end() - first));
  return (ranks.size() == 1 ? "rank " : "ranks ") + list_text(runs);
}

}  // namespace gapscope
