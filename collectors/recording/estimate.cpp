#include "collectors/recording/estimate.h"

#include <set>

#include "collectors/recording/feeding.h"
#include "collectors/support/shares.h"

namespace gapscope::recording {
namespace {

using Kind = GpuCode::Kind;

constexpr Ns kLongestQueued = kSecond;
// NVML's figure and ours may differ by this share of the time before one corrects the other.
constexpr double kTolerance = 0.05;

ThreadId find_thread(const Trace& trace, int64_t pid, int64_t tid) {
  const auto found =
      std::ranges::find_if(trace.threads, [&](const Thread& one) { return one.pid == pid && one.tid == tid; });
  return found != trace.threads.end() ? static_cast<ThreadId>(found - trace.threads.begin()) : ThreadId::kNone;
}

ThreadId main_thread_of(const Trace& trace, int64_t pid) { return find_thread(trace, pid, pid); }

// The one most often found in GPU code, other than the driver's and a framework's helpers.
ThreadId launching_thread_of(const Trace& trace, int64_t pid) {
  std::pair<ptrdiff_t, ThreadId> most{0, main_thread_of(trace, pid)};
  const bool runs_python = most.second != ThreadId::kNone && !trace[most.second].sightings.empty();
  for (const Thread& thread : trace.threads) {
    const std::string& name = trace[thread.name];
    if (thread.pid != pid || name.starts_with("cuda") || name.starts_with("pt_autograd") || name.starts_with("NCCL") ||
        (runs_python && thread.sightings.empty()))
      continue;
    const auto count = std::ranges::count_if(
        thread.samples, [&](const Sample& one) { return gpu_code_in(trace, one.stack).kind != Kind::kNone; });
    if (count > most.first) most = {count, static_cast<ThreadId>(&thread - trace.threads.data())};
  }
  return most.second;
}

// `last` is the thread that launched last, or 0. After a backward pass, the next launch is its caller's.
ThreadId launcher_of(const Trace& trace, int64_t pid, uint32_t last) {
  const ThreadId known = last != 0 ? find_thread(trace, pid, last) : ThreadId::kNone;
  return known != ThreadId::kNone && !trace[trace[known].name].starts_with("pt_autograd")
             ? known
             : launching_thread_of(trace, pid);
}

// Each piece of work gets a launch of no length, so that gaps lead to their thread as in any trace.
Device& add_device(Trace& trace, Device device, ThreadId launcher, const std::vector<Interval>& busy) {
  Thread& thread = trace.threads[static_cast<size_t>(launcher)];
  const auto stream = static_cast<StreamId>(trace.streams.size());
  trace.streams.push_back({thread.pid, 0});
  thread.cuda_calls.clear();
  for (const Interval& time : busy) {
    GpuWork& work = device.work.emplace_back(GpuWork{time});
    work.name = trace.strings.intern("(estimated)");
    work.stream = stream;
    work.launcher = launcher;
    work.launch = thread.cuda_calls.size();
    thread.cuda_calls.push_back({{time.start - 1, time.start}, trace.strings.intern("launch"), work.launch + 1});
  }
  return trace.devices.emplace_back(std::move(device));
}

// The GPU goes on for `queued` after the thread leaves it, unless it was just waited for and `trust_waits` holds.
std::vector<Interval> idle_while_away(const std::vector<Feeding>& feeding, Ns queued, bool trust_waits) {
  std::vector<Interval> idle;
  for (const Feeding& stretch : feeding) {
    const bool drained = &stretch == &feeding.front() ? stretch.length() >= std::min(kLongestQueued, feeding.back().end)
                                                      : trust_waits && (&stretch)[-1].kind == Kind::kWaits;
    const Interval dry{stretch.start + (drained ? 0 : queued), stretch.end};
    if (stretch.kind == Kind::kNone && !dry.empty()) idle.push_back(dry);
  }
  return idle;
}

// With as much queued as it takes to agree with NVML. A rank that spins in a collective looks busy to that.
std::vector<Interval> idle_within(const std::vector<Feeding>& feeding, Ns idle_by_nvml, bool is_rank) {
  const auto total = [&](Ns queued, bool trust_waits) {
    return covered(idle_while_away(feeding, queued, trust_waits), kAllTime);
  };
  const bool trust_waits = is_rank || total(kLongestQueued, true) <= idle_by_nvml + 2 * kTolerance * feeding.back().end;
  Interval queued{-1, kLongestQueued};
  while (queued.length() > 1) {
    const Ns middle = std::midpoint(queued.start, queued.end);
    (total(middle, trust_waits) > idle_by_nvml ? queued.start : queued.end) = middle;
  }
  return idle_while_away(feeding, queued.end, trust_waits);
}

// What NVML shows beyond the rest lies between launches.
void add_idle_between_launches(const std::vector<Feeding>& feeding, Ns rest, Thread& thread,
                               std::vector<Interval>& idle) {
  Ns launching = 0;
  for (const Feeding& stretch : feeding) launching += stretch.kind == Kind::kLaunches ? stretch.length() : 0;
  if (rest < kTolerance * feeding.back().end || launching == 0) return;
  // In pieces, so that no gap seems longer than the looks can tell.
  constexpr Ns kPiece = 2 * kMs;
  const double share = std::min(0.95, static_cast<double>(rest) / static_cast<double>(launching));
  for (const Feeding& stretch : feeding) {
    for (Ns start = stretch.start; stretch.kind == Kind::kLaunches && start < stretch.end; start += kPiece) {
      const Ns length = std::min(kPiece, stretch.end - start);
      const Interval& gap =
          idle.emplace_back(Interval{start + 1, start + static_cast<Ns>(share * static_cast<double>(length))});
      thread.pauses.push_back({gap, PauseKind::kLaunching});
    }
  }
  idle = merged(std::move(idle));
}

bool never_moves(const Thread& thread) {
  return std::ranges::all_of(thread.sightings,
                             [&](const Sighting& one) { return one.stack == thread.sightings.front().stack; });
}

}  // namespace

void Estimate::add(const rec::Gpu& gpu) {
  users_[gpu.pid].gpu = gpu.device;
  users_[gpu.pid].name = gpu.name;
}

void Estimate::add(const rec::Utilisation& utilisation) {
  User& user = users_[utilisation.pid];
  user.busy += std::min(utilisation.kernels, 100U) / 100.0;
  user.memory += utilisation.memory;
  ++user.readings;
}

void Estimate::add_devices(Trace& trace) const {
  const Interval window{0, std::max<Ns>(*trace.end, 2)};
  std::multiset<uint32_t> gpus;
  for (const auto& [pid, user] : users_) gpus.insert(user.gpu);
  for (const auto& [pid, user] : users_) {
    const ThreadId launcher = launcher_of(trace, pid, user.stalled);
    if (launcher == ThreadId::kNone) continue;
    Thread& thread = trace.threads[static_cast<size_t>(launcher)];
    const bool shared = gpus.count(user.gpu) > 1;
    const auto rank = std::ranges::lower_bound(trace.processes, pid, {}, &Process::pid)->rank;
    const std::vector<Feeding> feeding = feeding_of(trace, thread, window);
    const auto idle_by_nvml =
        static_cast<Ns>((1 - user.busy / std::max(user.readings, 1)) * static_cast<double>(window.end));
    std::vector<Interval> idle = idle_within(feeding, idle_by_nvml, rank || shared);
    if (user.readings > 0 && user.stalled == 0)
      add_idle_between_launches(feeding, idle_by_nvml - covered(idle, window), thread, idle);

    // Without Python's frames, only that the GPU moves no memory tells one endless wait from a loop of short ones.
    const bool one_wait =
        user.stalled == 0 &&
        std::ranges::none_of(feeding, [](const Feeding& one) { return one.kind == Kind::kLaunches; }) &&
        std::ranges::count(feeding, Kind::kWaits, &Feeding::kind) > 0 &&
        (thread.sightings.empty() ? user.memory == 0 : never_moves(thread));
    // Unless NVML shows that it still works through a queue.
    const bool runs_dry = user.stalled != 0 && (shared || is_most_of(idle_by_nvml, window.end));
    std::vector<Interval> busy = one_wait || runs_dry ? std::vector<Interval>() : subtract({window}, idle);
    if (busy.empty() || busy.front().start > 0) busy.insert(busy.begin(), {0, 1});
    std::set<int64_t> taken;
    for (const Device& other : trace.devices) taken.insert(other.id);
    const int64_t id = taken.contains(user.gpu) ? std::max<int64_t>(*gpus.rbegin(), *taken.rbegin()) + 1 : user.gpu;
    Device& device = add_device(trace,
                                {.id = id,
                                 .name = user.name,
                                 .rank = rank,
                                 .shared_gpu = shared ? std::optional<int64_t>(user.gpu) : std::nullopt},
                                launcher, busy);
    if (one_wait) device.unended = {{}, launcher, rank && (user.memory == 0 || shared)};
  }
  std::ranges::sort(trace.devices, {}, &Device::id);
}

void add_absent_device(Trace& trace, int64_t pid) {
  const ThreadId main = main_thread_of(trace, pid);
  if (main != ThreadId::kNone && trace[main].cuda_calls.empty()) add_device(trace, {.absent = true}, main, {{0, 1}});
}

}  // namespace gapscope::recording
