#include "analyzers/report/handoffs.h"

namespace gapscope {
namespace {

// The end of what the thread spent most of `when` on.
Ns end_of_main_activity(const GapStory& story, const Actor& actor, const Interval& when) {
  Ns end = when.end;
  Ns longest = 0;
  for (const GapStory::Row& row : story.threads) {
    if (row.actor.pid != actor.pid || row.actor.tid != actor.tid) continue;
    for (const GapStory::Activity& activity : row.activities) {
      const Ns time = overlap({activity.start_ns, activity.end_ns}, when);
      if (time <= longest) continue;
      longest = time;
      end = activity.end_ns;
    }
  }
  return longest * 2 > when.length() ? end : when.end;
}

}  // namespace

const GapStory::Part* main_part_of(const GapStory& story) {
  const GapStory::Part* main = nullptr;
  for (const GapStory::Part& part : story.parts) {
    const bool longer = main == nullptr || part.end_ns - part.start_ns > main->end_ns - main->start_ns;
    if (part.cause == story.gap.cause && longer) main = &part;
  }
  return main;
}

std::vector<Handoff> handoffs_of(const GapStory& story) {
  const GapStory::Part* part = main_part_of(story);
  if (part == nullptr) return {};
  // A launching thread that waited for nobody may have had several things to do first.
  if (part->chain.size() == 1 && story.launched_ns > part->start_ns)
    return {{&part->chain.front(), std::min(*story.launched_ns, story.gap.end_ns)}};
  std::vector<Handoff> handoffs;
  Ns latest = story.gap.end_ns;
  for (const Actor& actor : part->chain) {
    latest = std::min(latest, end_of_main_activity(story, actor, {part->start_ns, part->end_ns}));
    handoffs.push_back({&actor, latest});
  }
  std::reverse(handoffs.begin(), handoffs.end());
  return handoffs;
}

std::vector<const GapStory*> stories_by_gap(const Report& report) {
  std::map<std::pair<int64_t, Ns>, const GapStory*> by_place;
  for (const GapStory& story : report.stories) by_place[{story.gap.device, story.gap.start_ns}] = &story;
  std::vector<const GapStory*> stories;
  for (const ListedGap& gap : report.gaps) {
    const auto found = by_place.find({gap.device, gap.start_ns});
    stories.push_back(found != by_place.end() ? found->second : nullptr);
  }
  return stories;
}

}  // namespace gapscope
