#include "collectors/model/trace_builder.h"

#include <fmt/core.h>

#include <atomic>
#include <tuple>

#include "collectors/support/large_arrays.h"
#include "collectors/support/parallel.h"
#include "collectors/support/sorting.h"

namespace gapscope {
namespace {

// A shorter driver call adds nothing to the runtime call around it.
constexpr Ns kSlowInnerCall = 50 * kUs;

// Sorts parents before children, and returns how many events had impossible times.
template <typename Event>
size_t put_in_order(std::vector<Event>& events) {
  const size_t malformed =
      std::erase_if(events, [](const Event& e) { return e.end < e.start || e.start < -kForever || e.end > kForever; });
  sort_nearly_sorted(events.begin(), events.end(), [](const Event& a, const Event& b) {
    return std::tie(a.start, b.end) < std::tie(b.start, a.end);
  });
  return malformed;
}

// Leaves events that do not overlap. visit(event, index, nested) tells which kept event each one became or lies in.
template <typename Event, typename Visit>
void keep_outermost(std::vector<Event>& events, Visit visit) {
  size_t kept = 0;
  for (Event event : events) {
    const bool overlaps = kept > 0 && event.start < events[kept - 1].end;
    const bool nested = overlaps && event.end <= events[kept - 1].end;
    if (!nested) {
      if (overlaps) event.start = events[kept - 1].end;
      events[kept++] = event;
    }
    visit(event, kept - 1, nested);
  }
  events.resize(kept);
}

template <typename Event>
void keep_outermost(std::vector<Event>& events) {
  keep_outermost(events, [](const Event&, size_t, bool) {});
}

struct Launch {
  uint32_t correlation;
  ThreadId thread;
  uint32_t index;
};

size_t tidy_thread(Thread& thread) {
  const size_t malformed = put_in_order(thread.cuda_calls) + put_in_order(thread.os_calls) +
                           put_in_order(thread.off_cpu) + put_in_order(thread.ranges) + put_in_order(thread.pauses);
  keep_outermost(thread.os_calls);
  keep_outermost(thread.off_cpu);
  std::erase_if(thread.samples, [](const Sample& sample) { return !kAllTime.contains(sample.time); });
  sort_nearly_sorted(thread.samples.begin(), thread.samples.end(),
                     [](const Sample& a, const Sample& b) { return a.time < b.time; });
  return malformed;
}

// Flattens each thread's CUDA calls, and lists them by process and correlation id.
std::map<int64_t, std::vector<Launch>> index_launches(Trace& trace) {
  std::map<int64_t, size_t> counts;
  for (const Thread& thread : trace.threads) counts[thread.pid] += thread.cuda_calls.size();
  std::map<int64_t, std::vector<Launch>> launches;
  for (size_t id = 0; id < trace.threads.size(); ++id) {
    Thread& thread = trace.threads[id];
    auto& list = launches[thread.pid];
    reserve_large(list, counts[thread.pid]);
    keep_outermost(thread.cuda_calls, [&](const CudaCall& call, size_t outer, bool nested) {
      list.push_back({call.correlation, static_cast<ThreadId>(id), static_cast<uint32_t>(outer)});
      if (nested && call.length() >= kSlowInnerCall && call.name != thread.cuda_calls[outer].name) {
        thread.inner_cuda_calls.push_back(call);
      }
    });
    keep_outermost(thread.inner_cuda_calls);
  }
  for (auto& [pid, list] : launches) {
    sort_nearly_sorted(list.begin(), list.end(),
                       [](const Launch& a, const Launch& b) { return a.correlation < b.correlation; });
  }
  return launches;
}

void link_launches(Trace& trace, unsigned jobs) {
  const auto launches = index_launches(trace);
  constexpr size_t kBatch = 1 << 16;
  for (Device& device : trace.devices) {
    parallel_for((device.work.size() + kBatch - 1) / kBatch, jobs, [&](size_t batch) {
      size_t hint = 0;
      for (size_t i = batch * kBatch; i < std::min(device.work.size(), (batch + 1) * kBatch); ++i) {
        GpuWork& work = device.work[i];
        const uint32_t correlation = std::exchange(work.launch, 0);
        const auto process = launches.find(trace[work.stream].pid);
        if (correlation == 0 || process == launches.end()) continue;
        const auto& list = process->second;
        const auto found = partition_point_near(list.begin(), list.end(), list.begin() + std::min(hint, list.size()),
                                                [&](const Launch& other) { return other.correlation < correlation; });
        hint = found - list.begin();
        if (found == list.end() || found->correlation != correlation) continue;
        work.launcher = found->thread;
        work.launch = found->index;
      }
    });
  }
}

template <typename Item>
Item& find_or_insert(std::vector<Item>& items, int64_t Item::*key, int64_t value) {
  auto place = std::partition_point(items.begin(), items.end(), [&](const Item& item) { return item.*key < value; });
  if (place == items.end() || (*place).*key != value) {
    place = items.emplace(place);
    (*place).*key = value;
  }
  return *place;
}

}  // namespace

ThreadId TraceBuilder::thread_id(int64_t pid, int64_t tid) {
  const auto [entry, added] = threads_.try_emplace({pid, tid}, static_cast<ThreadId>(trace_.threads.size()));
  if (added) {
    trace_.threads.push_back({.pid = pid, .tid = tid});
    process(pid);
  }
  return entry->second;
}

Device& TraceBuilder::device(int64_t id) { return find_or_insert(trace_.devices, &Device::id, id); }

Process& TraceBuilder::process(int64_t pid) { return find_or_insert(trace_.processes, &Process::pid, pid); }

StreamId TraceBuilder::stream_id(int64_t pid, int64_t device, int64_t stream) {
  const auto [entry, added] = streams_.try_emplace({pid, device, stream}, static_cast<StreamId>(trace_.streams.size()));
  if (added) trace_.streams.push_back({pid, stream});
  return entry->second;
}

Trace TraceBuilder::finish(unsigned jobs) && {
  std::atomic<size_t> malformed = 0;
  const size_t devices = trace_.devices.size();
  parallel_for(devices + trace_.threads.size(), jobs, [&](size_t i) {
    malformed += i < devices ? put_in_order(trace_.devices[i].work) + put_in_order(trace_.devices[i].summaries)
                             : tidy_thread(trace_.threads[i - devices]);
  });
  for (Process& process : trace_.processes) malformed += put_in_order(process.pauses);
  for (Counter& counter : trace_.counters) {
    malformed += put_in_order(counter.readings);
    keep_outermost(counter.readings);
  }
  std::erase_if(trace_.devices, [](const Device& device) { return device.work.empty() && device.summaries.empty(); });
  link_launches(trace_, jobs);
  if (malformed > 0) {
    trace_.warnings.push_back(fmt::format("Events with impossible times were left out: {}.", malformed.load()));
  }
  return std::move(trace_);
}

std::string_view without_api_suffixes(std::string_view name) {
  for (size_t cut = name.rfind('_'); cut != std::string_view::npos; cut = name.rfind('_')) {
    const std::string_view suffix = name.substr(cut + 1);
    const bool version =
        suffix.size() > 1 && suffix[0] == 'v' && suffix.find_first_not_of("0123456789", 1) == std::string_view::npos;
    if (!version && suffix != "ptsz" && suffix != "ptds") break;
    name = name.substr(0, cut);
  }
  return name;
}

}  // namespace gapscope
