// Pairs the switches out and in into stretches off the CPU.
#include <set>
#include <utility>

#include "collectors/nsys/tables.h"

namespace gapscope::nsys {
namespace {

struct Switch {
  Ns time = -kForever;
  int16_t cpu = -1;
  bool in = false;
};

// Before its first switch in and after its last switch out, a thread counts as off the CPU, with no CPU at that end.
struct Pairing {
  Switch last;
  bool in_order = true;
  std::vector<Switch> to_sort;

  std::optional<OffCpu> take(const Switch& next) {
    in_order = in_order && next.time >= last.time;
    const Switch before = std::exchange(last, next);
    if (!next.in || before.in) return std::nullopt;
    return OffCpu{{before.time, next.time}, before.cpu, next.cpu};
  }
};

template <typename Visit>
void for_each_switch(Database& database, Ids& ids, Visit visit) {
  database.for_each("SCHED_EVENTS", {"start", "cpu", "isSchedIn", "globalTid"}, [&](Row row) {
    if (kAllTime.contains(row[0]))
      visit(row, ids.thread_id(row[3]), Switch{row[0], static_cast<int16_t>(row[1]), row[2] != 0});
  });
}

// Rare, so it may cost a second pass.
void pair_up_in_order(Database& database, Ids& ids, TraceBuilder& builder, std::vector<Pairing>& pairings) {
  for_each_switch(database, ids, [&](Row row, ThreadId id, const Switch& next) {
    if (Pairing& pairing = pairings[static_cast<size_t>(id)]; !pairing.in_order) row.append_to(pairing.to_sort, next);
  });
  for (size_t id = 0; id < pairings.size(); ++id) {
    if (pairings[id].in_order) continue;
    auto switches = std::exchange(pairings[id], {}).to_sort;
    sort_nearly_sorted(switches.begin(), switches.end(),
                       [](const Switch& a, const Switch& b) { return a.time < b.time; });
    auto& stretches = builder.thread(static_cast<ThreadId>(id)).off_cpu;
    stretches.clear();
    for (const Switch& next : switches) {
      if (const auto off = pairings[id].take(next)) stretches.push_back(*off);
    }
  }
}

}  // namespace

void read_scheduling(Database& database, Ids& ids, TraceBuilder& builder) {
  std::vector<Pairing> pairings;
  Interval watched = kNoTime;
  for_each_switch(database, ids, [&](Row row, ThreadId id, const Switch& next) {
    if (pairings.size() <= static_cast<size_t>(id)) pairings.resize(static_cast<size_t>(id) + 1);
    if (const auto off = pairings[static_cast<size_t>(id)].take(next)) row.append_to(builder.thread(id).off_cpu, *off);
    watched = hull(watched, {next.time, next.time});
  });
  if (std::any_of(pairings.begin(), pairings.end(), [](const Pairing& pairing) { return !pairing.in_order; })) {
    pair_up_in_order(database, ids, builder, pairings);
  }

  std::set<int64_t> watched_processes;
  for (size_t id = 0; id < pairings.size(); ++id) {
    const Switch& last = pairings[id].last;
    if (last.time == -kForever) continue;
    Thread& thread = builder.thread(static_cast<ThreadId>(id));
    if (!last.in) thread.off_cpu.push_back({{last.time, watched.end}, last.cpu, -1});
    if (!thread.off_cpu.empty()) thread.off_cpu.front().start = std::max(thread.off_cpu.front().start, watched.start);
    watched_processes.insert(thread.pid);
  }
  // A thread that never switched, in a process where others did, ran throughout if it did anything.
  for (Thread& thread : builder.trace().threads) {
    const bool seen = !thread.off_cpu.empty() || !thread.samples.empty() || !thread.cuda_calls.empty();
    if (seen && watched_processes.contains(thread.pid)) thread.scheduling_known = watched;
  }
}

}  // namespace gapscope::nsys
