#include "collectors/recording/gpu_side.h"

#include "collectors/model/kernel_names.h"

namespace gapscope::recording {
namespace {

struct WorkShape {
  WorkKind kind;
  Direction direction;
  std::string_view name;
};

// By rec::Work::Type.
constexpr WorkShape kShapes[] = {
    {WorkKind::kKernel, Direction::kNone, "kernel"},       {WorkKind::kMemset, Direction::kNone, "memset"},
    {WorkKind::kGraph, Direction::kNone, "graph"},         {WorkKind::kCopy, Direction::kToDevice, "copy to device"},
    {WorkKind::kCopy, Direction::kToHost, "copy to host"}, {WorkKind::kCopy, Direction::kOnDevice, "copy on device"},
};

const WorkShape& shape_of(const rec::Work& work) {
  const auto index = static_cast<size_t>(work.type);
  return kShapes[index < std::size(kShapes) ? index : 0];
}

constexpr uint32_t kMostDevices = 1024;
constexpr uint64_t kLargestSize = (uint64_t{1} << 48) - 1;

}  // namespace

// Under CUDA_VISIBLE_DEVICES, several processes call different GPUs number 0.
void GpuSide::add(const rec::Gpu& gpu) {
  int64_t id = gpu.device % kMostDevices;
  if (const auto known = by_uuid_.find(std::string(gpu.uuid)); known != by_uuid_.end()) {
    id = known->second;
  } else if (!gpu.uuid.empty() && by_uuid_.size() < kMostDevices) {
    const auto& devices = builder_.trace().devices;
    while (std::ranges::binary_search(devices, id, {}, &Device::id)) ++id;
    by_uuid_.emplace(gpu.uuid, id);
  }
  devices_[{gpu.pid, gpu.device}] = id;
  Device& device = builder_.device(id);
  device.name = gpu.name;
  device.copy_engines = static_cast<int>(gpu.copy_engines);
  if (gpu.copy_engines > 0) builder_.trace().machine.try_emplace("copy_engines", int64_t{gpu.copy_engines});
  deliveries_[gpu.pid].complete = false;
}

int64_t GpuSide::device_id(uint32_t pid, uint32_t number) {
  const auto known = devices_.find({pid, number});
  return known != devices_.end() ? known->second : number % kMostDevices;
}

StringId GpuSide::name_of(const rec::Work& work) {
  const auto text = texts_.find(work.name);
  if (text == texts_.end()) return builder_.intern(shape_of(work).name);
  Name& name = text->second;
  if (name.shown == StringId::kEmpty) name.shown = builder_.intern(short_kernel_name(name.raw));
  return name.shown;
}

void GpuSide::add(const rec::Work& work, Interval time) {
  if (work.untimed) {
    deliveries_[work.pid].untimed.insert(work.correlation.id);
    return;
  }
  const int64_t device = device_id(work.pid, work.device);
  GpuWork event{time};
  event.size = std::min(work.size, kLargestSize);
  event.kind = shape_of(work).kind;
  event.direction = shape_of(work).direction;
  event.pageable = work.pageable;
  event.name = name_of(work);
  event.stream = builder_.stream_id(work.pid, device, work.stream);
  event.launch = work.correlation.id;
  builder_.device(device).work.push_back(event);
}

void GpuSide::add(const rec::Total& total, Interval time) {
  auto& summaries = builder_.device(device_id(total.pid, total.device)).summaries;
  const auto busy = static_cast<Ns>(std::min(total.busy, static_cast<uint64_t>(time.length())));
  if (summaries.empty() || summaries.back().end < time.start) {
    summaries.push_back({time, busy});
  } else if (summaries.back().end == time.start) {
    summaries.back().end = time.end;
    summaries.back().busy_ns += busy;
  }
}

void GpuSide::add(const rec::ApiCall& call, Interval time, Thread& thread) {
  Name& name = texts_[call.name];
  if (name.shown == StringId::kEmpty) name.shown = builder_.intern(without_api_suffixes(name.raw));
  if (call.failed) deliveries_[call.pid].failed.insert(call.correlation.id);
  thread.cuda_calls.push_back({time, name.shown, call.correlation.id});
}

}  // namespace gapscope::recording
