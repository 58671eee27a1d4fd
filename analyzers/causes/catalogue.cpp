#include <algorithm>
#include <vector>

#include "analyzers/causes/cause.h"

namespace gapscope {

std::span<const Topic> cause_topics() {
  static const auto kTopics = [] {
    std::vector<const CauseDefinition*> all(std::begin(kCauseDefinitions), std::end(kCauseDefinitions));
    std::ranges::stable_sort(all, {}, &CauseDefinition::origin);
    std::vector<Topic> topics(all.size());
    std::ranges::transform(all, topics.begin(), &CauseDefinition::topic);
    return topics;
  }();
  return kTopics;
}

std::optional<Cause> cause_named(std::string_view id) {
  for (size_t i = 0; i < kCauseCount; ++i) {
    if (kCauseDefinitions[i]->topic.id == id) return static_cast<Cause>(i);
  }
  return std::nullopt;
}

}  // namespace gapscope
