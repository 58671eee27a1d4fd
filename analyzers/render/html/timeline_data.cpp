#include <fmt/core.h>

#include <numeric>
#include <set>

#include "analyzers/render/html/page_data.h"
#include "analyzers/report/handoffs.h"
#include "analyzers/report/phrases.h"

namespace gapscope::html {
namespace {

// What one takes in the page, at most.
constexpr size_t kBytesForBin = 12;
constexpr size_t kBytesForGap = 48;
constexpr size_t kBytesForDevice = 800;

// Takes the value's size out of `bytes`, if it fits.
bool fits(const Value& value, size_t& bytes) {
  constexpr size_t kKeyAndComma = 16;
  const size_t size = embedded_text(value).size() + kKeyAndComma;
  if (size > bytes) return false;
  bytes -= size;
  return true;
}

// Starts are differences from the one before, which keeps them short.
Value work_data(const Overview& overview) {
  std::vector<std::string> names;
  for (const std::string& name : overview.work_names) names.push_back(shown(name, 100));
  std::vector<int64_t> numbers;
  Ns previous = 0;
  for (const Overview::Work& work : overview.work) {
    numbers.insert(numbers.end(),
                   {work.start - previous, work.length(), int64_t{work.name} * 2 + (work.computes ? 1 : 0)});
    previous = work.start;
  }
  Value known = Value::array();
  for (const Interval& stretch : overview.work_known) known.push_back({stretch.start, stretch.end});
  return {{"names", names}, {"numbers", numbers}, {"known", known}};
}

// The warm-up and the phases, each with its stretches. The main phase has none, since it is all the rest.
Value phases_data(const DeviceSummary& device, size_t most_stretches) {
  Value phases = first_of(device.phases, kMostCards, [&](const Phase& phase) -> Value {
    return {{"name", shown(phase.name, 40)},
            {"partial", phase.stretches.size() > most_stretches || std::ssize(phase.stretches) < phase.count},
            {"stretches", first_of(phase.stretches, most_stretches, [](const Phase::Stretch& stretch) {
               return Value::array({stretch.start_ns, stretch.end_ns});
             })}};
  });
  return {{"warmUpEnd", device.warm_up ? Value(device.warm_up->end_ns) : Value()}, {"list", std::move(phases)}};
}

Value device_data(const Report& report, size_t place, size_t most_bins) {
  const DeviceSummary& device = report.devices[place];
  const Overview overview = coarser(device.overview, most_bins);
  return {{"id", device.id},
          {"label", shown(device_label(report, place), 60)},
          {"name", shown(device.name, 60)},
          {"start", device.start_ns},
          {"end", device.end_ns},
          {"gapCount", device.gap_count},
          {"idle", {{"start", device.start_ns}, {"length", overview.bin_ns}, {"shares", overview.idle}}},
          {"cause", overview.cause},
          {"causes", shown_list(overview.causes, 64)},
          {"phases", phases_data(device, most_bins / 8 + 1)},
          {"work", nullptr}};
}

// At most `most` places in Report::devices, in order. Ranks that have a row of their own are always among them.
std::vector<size_t> devices_to_draw(const Report& report, const std::vector<RankRow>& rows, size_t most) {
  std::set<size_t> places;
  for (const RankRow& row : rows) places.insert(row.devices.front());
  for (size_t i = 0; i < report.devices.size() && places.size() < most; ++i) places.insert(i);
  return {places.begin(), places.end()};
}

// Times are from the gap's start.
Value story_data(const GapStory& story) {
  const Ns zero = story.gap.start_ns;
  const auto key = [](const Actor& actor) { return fmt::format("{}/{}", actor.pid, actor.tid); };
  Value data{{"before", shown(story.work_before, 100)},
             {"after", shown(story.work_after, 100)},
             {"launchCall", shown(story.launch_call, 60)},
             {"launched", story.launched_ns ? Value(*story.launched_ns - zero) : Value()}};
  const GapStory::Part* main = main_part_of(story);
  data["chain"] = chain_data(main != nullptr ? main->chain : std::vector<Actor>{});
  data["code"] = code_data(main != nullptr && !main->chain.empty() ? std::optional(main->chain.back()) : std::nullopt);
  data["parts"] = data["threads"] = data["handoffs"] = Value::array();
  for (const GapStory::Part& part : story.parts) {
    data["parts"].push_back(
        {part.start_ns - zero, part.end_ns - zero, shown(part.cause, 40), shown(title_of_cause(part.cause), 60)});
  }
  for (const GapStory::Row& row : story.threads) {
    Value activities = Value::array();
    for (const GapStory::Activity& one : row.activities)
      activities.push_back({one.start_ns - zero, one.end_ns - zero, one.state, shown(one.label, 100)});
    data["threads"].push_back({{"key", key(row.actor)},
                               {"name", shown(thread_text(row.actor))},
                               {"role", row.role},
                               {"activities", std::move(activities)}});
  }
  for (const Handoff& handoff : handoffs_of(story))
    data["handoffs"].push_back({key(*handoff.actor), handoff.time - zero});
  return data;
}

// Places in Report::gaps: the wanted one, each finding's worst, and then the longest, with the findings taking turns.
std::vector<size_t> gaps_by_importance(const Report& report, int64_t wanted) {
  std::vector<size_t> places(report.gaps.size());
  std::iota(places.begin(), places.end(), 0);
  const auto length = [&](size_t place) { return report.gaps[place].end_ns - report.gaps[place].start_ns; };
  std::stable_sort(places.begin(), places.end(), [&](size_t a, size_t b) { return length(a) > length(b); });
  std::map<int64_t, size_t> taken;
  std::vector<size_t> turns(places.size());
  for (const size_t place : places) turns[place] = 1 + ++taken[report.gaps[place].finding];
  for (const Finding& finding : report.findings) {
    if (const ListedGap* worst = worst_gap_of(report, finding)) turns[worst - report.gaps.data()] = 1;
  }
  for (const size_t place : places) {
    if (report.gaps[place].number == wanted) turns[place] = 0;
  }
  std::stable_sort(places.begin(), places.end(), [&](size_t a, size_t b) { return turns[a] < turns[b]; });
  return places;
}

}  // namespace

// The devices, their bins and the ranks' rows get an eighth each, the gaps half of the rest, the work three quarters of
// what then remains, and the stories all that is left.
void add_timeline_data(const Report& report, int64_t wanted_gap, size_t bytes, Value& run) {
  const std::vector<RankRow> rows = rank_rows(report, false);
  const std::vector<size_t> drawn = devices_to_draw(report, rows, bytes / 8 / kBytesForDevice + 1);
  const size_t bins = bytes / 8 / kBytesForBin;
  Value devices = Value::array();
  for (const size_t place : drawn) devices.push_back(device_data(report, place, bins / drawn.size() + 1));
  run["ranks"] = ranks_data(report, rows, bins / (rows.size() + 1) + 1);
  if (!fits(devices, bytes) || !fits(run["ranks"], bytes)) bytes = 0;

  std::vector<size_t> places = gaps_by_importance(report, wanted_gap);
  places.resize(std::min(places.size(), bytes / 2 / kBytesForGap));
  std::vector<size_t> in_time = places;
  std::sort(in_time.begin(), in_time.end());
  const auto index_of = [&](size_t place) {
    return std::lower_bound(in_time.begin(), in_time.end(), place) - in_time.begin();
  };
  Value gaps = Value::array();
  for (const size_t place : in_time) {
    const ListedGap& gap = report.gaps[place];
    gaps.push_back({gap.device, gap.start_ns, gap.end_ns - gap.start_ns, gap.finding});
  }
  if (!fits(gaps, bytes)) bytes = 0;

  size_t for_work = bytes / 4 * 3;
  bytes -= for_work;
  for (size_t i = 0; i < drawn.size(); ++i) {
    const Overview& overview = report.devices[drawn[i]].overview;
    if (Value work = work_data(overview); !overview.work.empty() && fits(work, for_work))
      devices[i]["work"] = std::move(work);
  }
  bytes += for_work;

  const auto told = stories_by_gap(report);
  Value stories = Value::array();
  for (const size_t place : places) {
    if (told[place] == nullptr) continue;
    Value story = story_data(*told[place]);
    story["gap"] = index_of(place);
    if (fits(story, bytes)) stories.push_back(std::move(story));
  }
  run["wantedGap"] = wanted_gap > 0 && !places.empty() ? Value(index_of(places.front())) : Value();
  run["devices"] = std::move(devices);
  run["gaps"] = std::move(gaps);
  run["stories"] = std::move(stories);
}

}  // namespace gapscope::html
