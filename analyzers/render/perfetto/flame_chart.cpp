#include "analyzers/render/perfetto/flame_chart.h"

namespace gapscope::perfetto {

std::vector<Flame> flames_of(const Trace& trace, const Thread& thread) {
  std::vector<Flame> flames;
  std::vector<std::pair<StackId, size_t>> open;  // by depth, each with its place in `flames`
  for (const Sighting& sighting : thread.sightings) {
    const Interval reach = reach_of(thread, sighting);
    std::vector<StackId> entered;
    StackId stack = sighting.stack;
    for (; stack != StackId::kNone; stack = trace.stacks.callers(stack)) {
      const size_t depth = trace[stack].size();
      if (depth <= open.size() && open[depth - 1].first == stack) break;
      entered.push_back(stack);
    }
    open.resize(trace[stack].size());
    for (const auto& [unchanged, flame] : open) flames[flame].end = reach.end;
    for (; !entered.empty(); entered.pop_back()) {
      open.emplace_back(entered.back(), flames.size());
      flames.push_back({reach, trace.stacks.innermost(entered.back())});
    }
  }
  return flames;
}

}  // namespace gapscope::perfetto
