#include "analyzers/report/remarks.h"

#include <fmt/core.h>

#include "analyzers/report/phrases.h"
#include "analyzers/report/words/quantities.h"

namespace gapscope {

std::string totals_only_text(const Report& report) {
  Ns time = 0;
  Ns idle = 0;
  for (const DeviceSummary& device : report.devices) {
    time += device.summarised_ns;
    idle += device.summarised_idle_ns;
  }
  if (time == 0) return "";
  return fmt::format(
      "Not counted: {}{} for which the recording kept only totals. The GPU was idle for {} of that time.",
      duration_text(time), report.devices.size() > 1 ? " (over all GPUs)" : "", percent_text(share_of(idle, time)));
}

std::string uncounted_ends_text(const Report& report) {
  if (report.devices.empty()) return "";
  const DeviceSummary& first = report.devices.front();
  std::vector<std::string> ends;
  if (first.startup_ns >= kMs) {
    const std::string mostly =
        first.startup_cause.empty() ? "" : " (mostly “" + title_of_cause(first.startup_cause) + "”)";
    ends.push_back(duration_text(first.startup_ns) + " before the first GPU work" + mostly);
  }
  if (first.skipped_ns > 0) ends.push_back(duration_text(first.skipped_ns) + " of warm-up");
  if (first.tail_ns >= kMs) ends.push_back(duration_text(first.tail_ns) + " after the last GPU work");
  return ends.empty() ? "" : "Not counted: " + list_text(ends) + ".";
}

std::string occupants_text(const Place& place) {
  if (!place.ranks.empty()) return ranks_text(place.ranks);
  return place.count == 1 ? thread_text(place.example)
                          : fmt::format("{} like {}", count_text(place.count, "thread"), thread_text(place.example));
}

std::vector<PlaceList> place_lists(const Report& report, bool everything) {
  if (!report.standstill) return {};
  const std::vector<Place>& threads = report.standstill->threads;
  const std::vector<Place>& ranks = report.standstill->ranks;
  std::vector<PlaceList> lists;
  const bool of_ranks = !ranks.empty() && (ranks.size() > 1 || ranks[0].count > 1);
  if (of_ranks) lists.push_back({"Where each rank is", &ranks});
  const bool of_threads = !of_ranks && threads.size() > 1 && (report.is_hung() || report.estimated);
  if (of_threads || (everything && !threads.empty())) lists.push_back({"Where each thread is", &threads});
  return lists;
}

}  // namespace gapscope
