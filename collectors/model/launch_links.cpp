#include "collectors/model/launch_links.h"

#include <array>
#include <utility>

#include "collectors/support/parallel.h"

namespace gapscope {
namespace {

constexpr size_t kWorkPerTask = 1 << 16;
constexpr size_t kMostInPlace = 4;

// One process's calls, by correlation id. A few threads make nearly all of them, with rising ids: those are searched
// where they lie, and only the rest is listed.
struct LaunchIndex {
  std::vector<ThreadId> in_place;
  std::vector<Launch> listed;
};

std::map<int64_t, LaunchIndex> index_launches(const Trace& trace, const std::vector<std::vector<Launch>>& nested,
                                              unsigned jobs) {
  std::vector<std::pair<ThreadId, bool>> threads;  // and whether its ids rise
  for (size_t id = 0; id < trace.threads.size(); ++id) threads.emplace_back(static_cast<ThreadId>(id), false);
  std::ranges::stable_sort(threads, std::greater(),
                           [&](const auto& entry) { return trace[entry.first].cuda_calls.size(); });
  parallel_for(threads.size(), jobs, [&](size_t i) {
    threads[i].second = std::ranges::is_sorted(trace[threads[i].first].cuda_calls, {}, &CudaCall::correlation);
  });

  std::map<int64_t, LaunchIndex> processes;
  for (const auto& [id, rising] : threads) {
    const auto& calls = trace[id].cuda_calls;
    LaunchIndex& index = processes[trace[id].pid];
    if (rising && index.in_place.size() < kMostInPlace) {
      index.in_place.push_back(id);
    } else {
      for (uint32_t i = 0; i < calls.size(); ++i) index.listed.push_back({calls[i].correlation, id, i});
    }
    const auto& inner = nested[static_cast<size_t>(id)];
    index.listed.insert(index.listed.end(), inner.begin(), inner.end());
  }
  for (auto& [pid, index] : processes) {
    sort_nearly_sorted(index.listed.begin(), index.listed.end(),
                       [](const Launch& a, const Launch& b) { return a.correlation < b.correlation; });
  }
  return processes;
}

// Work comes nearly in the order of its launches, so each search begins where the last one ended.
class LaunchCursor {
 public:
  LaunchCursor(const Trace& trace, const LaunchIndex& index) : trace_(trace), index_(index) {}

  std::optional<Launch> find(uint32_t correlation) {
    for (size_t i = 0; i < index_.in_place.size(); ++i) {
      const ThreadId thread = index_.in_place[i];
      if (seek(trace_[thread].cuda_calls, correlation, in_threads_[i])) {
        return Launch{correlation, thread, static_cast<uint32_t>(in_threads_[i])};
      }
    }
    return seek(index_.listed, correlation, in_list_) ? std::optional(index_.listed[in_list_]) : std::nullopt;
  }

 private:
  static bool seek(const auto& items, uint32_t correlation, ptrdiff_t& place) {
    const auto found = partition_point_near(items.begin(), items.end(), items.begin() + place,
                                            [&](const auto& item) { return item.correlation < correlation; });
    place = found - items.begin();
    return found != items.end() && found->correlation == correlation;
  }

  const Trace& trace_;
  const LaunchIndex& index_;
  std::array<ptrdiff_t, kMostInPlace> in_threads_{};
  ptrdiff_t in_list_ = 0;
};

}  // namespace

void link_launches(Trace& trace, const std::vector<std::vector<Launch>>& nested, unsigned jobs) {
  auto processes = index_launches(trace, nested, jobs);
  for (const Stream& stream : trace.streams) processes.try_emplace(stream.pid);
  for (Device& device : trace.devices) {
    parallel_for((device.work.size() + kWorkPerTask - 1) / kWorkPerTask, jobs, [&](size_t task) {
      std::map<int64_t, LaunchCursor> cursors;
      const auto rest = std::span(device.work).subspan(task * kWorkPerTask);
      for (GpuWork& work : rest.first(std::min(kWorkPerTask, rest.size()))) {
        const uint32_t correlation = std::exchange(work.launch, 0);
        if (correlation == 0) continue;
        const int64_t pid = trace[work.stream].pid;
        LaunchCursor& cursor = cursors.try_emplace(pid, trace, processes.at(pid)).first->second;
        if (const auto launch = cursor.find(correlation)) {
          work.launcher = launch->thread;
          work.launch = launch->index;
        }
      }
    });
  }
}

}  // namespace gapscope
