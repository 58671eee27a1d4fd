// Pairs the switches out and in into stretches off the CPU.
#include <set>

#include "collectors/nsys/tables.h"

namespace gapscope::nsys {
namespace {

struct Switch {
  Ns time;
  int16_t cpu;
  bool in;
};

// Before its first switch in and after its last switch out, a thread counts as off the CPU, with no CPU at that end.
std::vector<OffCpu> pair_up(std::vector<Switch> switches, const Interval& watched) {
  const auto earlier = [](const Switch& a, const Switch& b) { return a.time < b.time; };
  if (!std::is_sorted(switches.begin(), switches.end(), earlier))
    std::stable_sort(switches.begin(), switches.end(), earlier);
  std::vector<OffCpu> stretches;
  stretches.reserve(switches.size() / 2 + 2);
  Switch last{watched.start, -1, false};
  for (const Switch& next : switches) {
    if (next.in && !last.in) stretches.push_back({{last.time, next.time}, last.cpu, next.cpu});
    last = next;
  }
  if (!last.in) stretches.push_back({{last.time, watched.end}, last.cpu, -1});
  return stretches;
}

}  // namespace

void read_scheduling(Database& database, Ids& ids, TraceBuilder& builder) {
  std::unordered_map<int64_t, std::vector<Switch>> switches;
  std::vector<int64_t> in_order_of_appearance;
  Interval watched{kForever, -kForever};
  database.for_each("SCHED_EVENTS", {"start", "cpu", "isSchedIn", "globalTid"}, [&](Row row) {
    if (!kAllTime.contains(row[0])) return;
    auto& list = switches[row[3]];
    if (list.empty()) in_order_of_appearance.push_back(row[3]);
    list.push_back({row[0], static_cast<int16_t>(row[1]), row[2] != 0});
    watched = {std::min(watched.start, row[0]), std::max(watched.end, row[0])};
  });
  std::set<int64_t> watched_processes;
  for (const int64_t id : in_order_of_appearance) {
    ids.thread(id).off_cpu = pair_up(std::move(switches[id]), watched);
    watched_processes.insert(pid_of(id));
  }
  // A thread that never switched, in a process where others did, ran throughout if it did anything.
  for (Thread& thread : builder.trace().threads) {
    const bool seen = !thread.off_cpu.empty() || !thread.samples.empty() || !thread.cuda_calls.empty();
    if (seen && watched_processes.contains(thread.pid)) thread.scheduling_known = watched;
  }
}

}  // namespace gapscope::nsys
