#include "collectors/nsys/gpu_directory.h"

#include <fmt/core.h>

#include <set>

#include "collectors/model/rank_devices.h"
#include "collectors/support/text.h"

namespace gapscope::nsys {
namespace {

// The time in which each process has a kernel running.
std::map<int64_t, std::vector<Interval>> busy_times(const Trace& trace, const Device& device) {
  std::map<int64_t, std::vector<Interval>> times;
  for (const GpuWork& work : device.work) {
    if (work.computes()) times[trace[work.stream].pid].push_back(work);
  }
  for (auto& [pid, intervals] : times) intervals = merged(std::move(intervals));
  return times;
}

// Processes that share a GPU take turns, so their kernels overlap only where one is preempted.
bool run_side_by_side(const std::map<int64_t, std::vector<Interval>>& times) {
  constexpr double kLeastOverlap = 0.1;  // of the time of the least busy
  std::vector<Interval> all;
  Ns sum = 0;
  Ns least = kForever;
  for (const auto& [pid, intervals] : times) {
    const Ns own = covered(intervals, kAllTime);
    sum += own;
    least = std::min(least, own);
    all.insert(all.end(), intervals.begin(), intervals.end());
  }
  return sum - covered(merged(std::move(all)), kAllTime) > kLeastOverlap * least;
}

}  // namespace

GpuDirectory::GpuDirectory(Database& database) {
  database.for_each("TARGET_INFO_GPU",
                    {"id", "cuDevice", text_column("name"), "asyncEngines", "totalMemory", "smCount"}, [&](Row row) {
                      gpus_[row[0]] = {
                          row[0], row.is_null(1) ? row[0] : row[1], std::string(row.text(2)), row[3], row[4], row[5]};
                    });
  // MIG instances of one GPU differ only in their UUID.
  using Instance = std::pair<int64_t, std::string>;
  std::map<std::pair<int64_t, int64_t>, Instance> instance_of;
  std::map<Instance, int64_t> ids;
  std::set<std::pair<int64_t, Instance>> pairs;
  std::set<int64_t> numbers;
  database.for_each("TARGET_INFO_CUDA_DEVICE", {"pid", "cudaId", "gpuId", text_column("uuid")}, [&](Row row) {
    const Instance instance{row[2], row.text(3)};
    instance_of[{row[0], row[1]}] = instance;
    ids[instance];
    pairs.emplace(row[1], instance);
    numbers.insert(row[1]);
    has_uuids_ = has_uuids_ || !row.is_null(3);
  });
  // Under CUDA_VISIBLE_DEVICES each process may call another GPU "0". Then nsys's own ids tell them apart.
  const bool numbers_agree = pairs.size() == numbers.size() && pairs.size() == ids.size();
  int64_t next = 0;
  for (auto& [instance, id] : ids) next = (id = std::max(next, std::min<int64_t>(instance.first, INT32_MAX))) + 1;
  for (const auto& [use, instance] : instance_of)
    uses_[use] = {instance.first, numbers_agree ? use.second : ids[instance]};
}

int64_t GpuDirectory::device_id(int64_t pid, int64_t number) const {
  const auto found = uses_.find({pid, number});
  return found != uses_.end() ? found->second.device : number;
}

const GpuInfo* GpuDirectory::info(int64_t pid, int64_t number) const {
  if (const auto known = uses_.find({pid, number}); known != uses_.end() && gpus_.contains(known->second.gpu))
    return &gpus_.at(known->second.gpu);
  // Windows lists other makers' adapters too, all as number 0, but without multiprocessors.
  const GpuInfo* best = nullptr;
  for (const auto& [id, gpu] : gpus_) {
    if (gpu.cuda_number == number && (best == nullptr || gpu.multiprocessors > best->multiprocessors)) best = &gpu;
  }
  return best;
}

const GpuInfo* GpuDirectory::info_of_device(int64_t pid, int64_t device) const {
  const auto use = std::ranges::find_if(uses_, [&](const auto& one) { return one.second.device == device; });
  return use != uses_.end() ? info(use->first.first, use->first.second) : info(pid, device);
}

void GpuDirectory::part_doubtful_devices(Trace& trace) const {
  const auto is_other_process = [&](const Stream& stream) { return stream.pid != trace.streams.front().pid; };
  if (has_uuids_ || std::ranges::none_of(trace.streams, is_other_process)) return;
  const bool has_mig = std::ranges::any_of(gpus_, [](const auto& gpu) { return holds(gpu.second.name, "MIG"); });
  const auto gpus = std::ranges::count_if(gpus_, [](const auto& gpu) { return gpu.second.multiprocessors > 0; });
  const bool has_others = has_mig || (uses_.empty() && gpus > std::ssize(trace.devices));
  for (size_t index = 0, count = trace.devices.size(); index < count; ++index) {
    auto times = busy_times(trace, trace.devices[index]);
    const bool overlap = times.size() > 1 && run_side_by_side(times);
    if (times.size() < 2 || (!overlap && !has_others)) continue;
    const bool parts = overlap && has_others;
    trace.warnings.push_back(
        fmt::format("{} processes use device {}, and this export does not say whether that is one GPU, or one for each "
                    "(CUDA_VISIBLE_DEVICES, or MIG). {} To be sure, profile each process with its own nsys.",
                    times.size(), trace.devices[index].id,
                    parts ? "Their kernels run at the same time, so each is shown as a device of its own."
                          : "They are shown as one, so the work of each hides the others' gaps."));
    times.erase(times.begin());
    for (const auto& [pid, intervals] : times) {
      if (parts) part_device(trace, index, pid);
    }
  }
}

}  // namespace gapscope::nsys
