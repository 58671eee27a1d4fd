#include "probes/cupti/translator.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "probes/cupti/driver.h"
#include "probes/cupti/layout_check.h"

namespace gapscope::cupti {
namespace {

// Later versions of these records only add fields behind the ones that we read.
using KernelActivity = CUpti_ActivityKernel9;
using CopyActivity = CUpti_ActivityMemcpy5;
using Type = rec::Work::Type;
using Why = rec::Hold::Why;

constexpr size_t kMostNames = 100'000;
constexpr int64_t kClockWasSet = rec::kMillisecond;
constexpr int64_t kBreakInPolling = 20 * rec::kMicrosecond;

// By number, since older headers lack some of the names.
constexpr uint32_t kCompilerOverhead = 1;
constexpr uint32_t kModuleLoadOverhead = 4 << 16;
constexpr uint32_t kLazyLoadOverhead = 5 << 16;
constexpr uint32_t kFullCommandBuffer = 6 << 16;

struct OverheadWithData {
  CUpti_ActivityOverhead common;
  uint32_t correlation;
  uint32_t reserved;
  void* data;
};

template <typename Activity>
const Activity& as(const CUpti_Activity& activity) {
  return reinterpret_cast<const Activity&>(activity);
}

Type copy_type(uint8_t kind) {
  if (kind == CUPTI_ACTIVITY_MEMCPY_KIND_HTOD || kind == CUPTI_ACTIVITY_MEMCPY_KIND_HTOA) return Type::kCopyToDevice;
  if (kind == CUPTI_ACTIVITY_MEMCPY_KIND_DTOH || kind == CUPTI_ACTIVITY_MEMCPY_KIND_ATOH) return Type::kCopyToHost;
  return Type::kCopyOnDevice;
}

uint64_t thread_count(const KernelActivity& kernel) {
  uint64_t threads = 1;
  for (const int32_t size : {kernel.gridX, kernel.gridY, kernel.gridZ, kernel.blockX, kernel.blockY, kernel.blockZ}) {
    threads *= static_cast<uint64_t>(size);
  }
  return threads;
}

}  // namespace

void ClockMap::observe(const Library& library) {
  constexpr int kTries = 3;  // the quickest pair was not interrupted
  int64_t offset = 0;
  int64_t quickest = rec::kNever;
  for (int i = 0; i < kTries; ++i) {
    uint64_t theirs = 0;
    const int64_t before = rec::clock_now();
    library.cuptiGetTimestamp(&theirs);
    now_ = rec::clock_now();
    if (now_ - before >= quickest) continue;
    quickest = now_ - before;
    offset = static_cast<int64_t>(theirs) - before - quickest / 2;
  }
  if (offset_ == 0) earlier_offset_ = offset_ = offset;
  if (std::abs(offset - offset_) > kClockWasSet + quickest) earlier_offset_ = std::exchange(offset_, offset);
}

// Records from before the clock was set may still arrive: the right offset gives the latest time that has passed.
int64_t ClockMap::ours(uint64_t theirs) const {
  const int64_t early = static_cast<int64_t>(theirs) - std::max(offset_, earlier_offset_);
  const int64_t late = static_cast<int64_t>(theirs) - std::min(offset_, earlier_offset_);
  return late <= now_ + kClockWasSet ? late : early;
}

Translator::Translator(const Library& library, rec::Channel& channel)
    : library_(library), channel_(channel), self_(rec::on_this_thread(rec::clock_now(), rec::clock_now())) {
  clock_.observe(library_);
  latest_time_ = complete_until_ = self_.start;
}

const CUpti_Activity* Translator::for_each_record(std::span<uint8_t> buffer, int64_t from, const auto& visit) {
  from_ = from;
  complete_until_ = std::max(complete_until_, from);
  clock_.observe(library_);
  CUpti_Activity* activity = nullptr;
  const CUpti_Activity* last = nullptr;
  for (size_t i = 0; library_.cuptiActivityGetNextRecord(buffer.data(), buffer.size(), &activity) == CUPTI_SUCCESS &&
                     activity->kind != CUPTI_ACTIVITY_KIND_INVALID;
       ++i) {
    visit(*activity, i);
    last = activity;
  }
  end_polling();
  return last;
}

void Translator::translate(std::span<uint8_t> buffer, int64_t from, const Progress& progress) {
  for_each_record(buffer, from, [&](const CUpti_Activity& activity, size_t i) {
    if (i >= progress.written.size() || !progress.written[i]) add(activity);
  });
}

// Records of overhead own memory, and so are left for when the buffer is ours again.
void Translator::translate_early(std::span<uint8_t> copy, int64_t from, Progress& progress) {
  progress.overdue.reset();
  early_ = &progress;
  const CUpti_Activity* last = for_each_record(copy, from, [&](const CUpti_Activity& activity, size_t i) {
    progress.written.resize(std::max(progress.written.size(), i + 1));
    if (!progress.written[i] && activity.kind != CUPTI_ACTIVITY_KIND_OVERHEAD) progress.written[i] = add(activity);
  });
  early_ = nullptr;
  // Newer versions end the list at the first unfinished record, which follows that of a call.
  const bool after_call =
      last != nullptr && (last->kind == CUPTI_ACTIVITY_KIND_RUNTIME || last->kind == CUPTI_ACTIVITY_KIND_DRIVER);
  if (progress.overdue || (last != nullptr && !after_call)) return;
  const size_t read = after_call ? reinterpret_cast<const uint8_t*>(last) - copy.data() + sizeof(CUpti_ActivityAPI) : 0;
  progress.overdue = name_of_unfinished(copy.subspan(read));
}

// Records of one kernel share the address of its name, so that shows it without knowing where the record begins.
std::optional<uint32_t> Translator::name_of_unfinished(std::span<const uint8_t> rest) const {
  if (std::ranges::all_of(rest, [](uint8_t byte) { return byte == 0; })) return std::nullopt;
  for (size_t at = 0; at + sizeof(const char*) <= std::min(rest.size(), sizeof(KernelActivity));
       at += sizeof(const char*)) {
    const char* address = nullptr;
    std::memcpy(static_cast<void*>(&address), &rest[at], sizeof address);
    if (const auto known = names_by_address_.find(address); known != names_by_address_.end()) return known->second;
  }
  return 0;
}

void Translator::say_overdue(uint32_t name) {
  const int64_t now = rec::clock_now();
  pen_.write(channel_, rec::Work{{self_.pid, 0, now, now}, Type::kKernel, 0, 0, {}, name, 0, false, true, true});
}

void Translator::count_dropped() {
  size_t dropped = 0;
  if (library_.cuptiActivityGetNumDroppedRecords(nullptr, 0, &dropped) == CUPTI_SUCCESS && dropped > 0) {
    pen_.write(channel_, rec::Lost{{self_.pid, 0, complete_until_, rec::clock_now()}, rec::Lost::What::kGpu, dropped});
  }
  complete_until_ = latest_time_;
}

void Translator::finish() {
  const int64_t now = rec::clock_now();
  pen_.write(channel_, rec::Watch{{self_.pid, 0, now, now}, rec::Watch::What::kGpuDone});
  pen_.put_down(channel_);
}

bool Translator::add_work(const auto& activity, rec::Work work) {
  if (activity.graphId != 0)
    work = {.type = Type::kGraph, .name = work.name};  // the reader joins the nodes of one launch
  work.pid = self_.pid;
  work.device = activity.deviceId;
  work.stream = activity.streamId;
  work.correlation = {activity.correlationId};
  work.untimed = activity.start == 0 || activity.end < activity.start;
  if (early_ != nullptr && work.untimed) {
    if (early_->overdue.value_or(0) == 0) early_->overdue = work.name;
    return false;
  }
  work.start = work.untimed ? rec::clock_now() : clock_.ours(activity.start);
  work.end = work.untimed ? work.start : work.start + static_cast<int64_t>(activity.end - activity.start);
  if (work.start < from_) return true;
  if (!work.untimed) latest_time_ = std::max(latest_time_, work.end);
  if (!devices_.contains(work.device)) {
    const DeviceFacts facts = describe_device(work.device);
    if (pen_.write(channel_, rec::Gpu{self_, work.device, facts.uuid, facts.name, facts.copy_engines})) {
      devices_.insert(work.device);
    }
  }
  pen_.write(channel_, work);
  return true;
}

void Translator::check_layout(const CUpti_Activity& activity) {
  constexpr int kEnough = 100;  // of each kind
  int& checked = checked_[activity.kind];
  if (checked == kEnough) return;
  ++checked;
  uint64_t now = 0;
  library_.cuptiGetTimestamp(&now);
  if (!has_known_layout(activity, now))
    throw Unavailable("CUPTI's version " + std::to_string(library_.version) +
                      " lays its records out in a way that this gapscope does not know; name another with --cupti");
}

bool Translator::add(const CUpti_Activity& activity) {
  if (library_.is_newer_than_known()) check_layout(activity);
  switch (activity.kind) {
    case CUPTI_ACTIVITY_KIND_RUNTIME: return add_call(as<CUpti_ActivityAPI>(activity), CUPTI_CB_DOMAIN_RUNTIME_API);
    case CUPTI_ACTIVITY_KIND_DRIVER: return add_call(as<CUpti_ActivityAPI>(activity), CUPTI_CB_DOMAIN_DRIVER_API);
    case CUPTI_ACTIVITY_KIND_OVERHEAD: add_overhead(activity); return true;
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL: {
      const auto& kernel = as<KernelActivity>(activity);
      const std::string_view name = kernel.name != nullptr ? kernel.name : "";
      const bool collective = name.find("nccl") != name.npos || name.find("cross_device_reduce") != name.npos;
      saw_collective_ = saw_collective_ || collective;
      const uint32_t text = kernel.graphId == 0 || collective ? text_id(name) : 0;
      if (text != 0 && names_by_address_.size() < kMostNames) names_by_address_[kernel.name] = text;
      return add_work(kernel, {.name = text, .size = thread_count(kernel)});
    }
    case CUPTI_ACTIVITY_KIND_MEMCPY: {
      const auto& copy = as<CopyActivity>(activity);
      const bool pageable =
          copy.srcKind == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE || copy.dstKind == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE;
      return add_work(copy, {.type = copy_type(copy.copyKind), .size = copy.bytes, .pageable = pageable});
    }
    case CUPTI_ACTIVITY_KIND_MEMCPY2: {
      const auto& copy = as<CUpti_ActivityMemcpyPtoP4>(activity);
      return add_work(copy, {.type = Type::kCopyOnDevice, .size = copy.bytes});
    }
    case CUPTI_ACTIVITY_KIND_MEMSET: {
      const auto& fill = as<CUpti_ActivityMemset4>(activity);
      return add_work(fill, {.type = Type::kMemset, .size = fill.bytes});
    }
    case CUPTI_ACTIVITY_KIND_GRAPH_TRACE:
      if (saw_collective_ && !std::exchange(told_of_graphs_, true)) {
        rec::write_note(channel_,
                        "Collectives inside CUDA graphs are not recorded, since no launcher has marked this process as "
                        "a rank. Set MASTER_ADDR or RANK before it uses CUDA.");
      }
      return add_work(as<CUpti_ActivityGraphTrace>(activity), {.type = Type::kGraph});
    default: return true;
  }
}

bool Translator::add_call(const CUpti_ActivityAPI& activity, CUpti_CallbackDomain domain) {
  if (activity.threadId == self_.tid || activity.start == 0 || activity.end < activity.start) return false;
  const CallName name = call_name(domain, activity.cbid);
  const int64_t start = clock_.ours(activity.start);
  if (start < from_) return true;
  const rec::ApiCall call{
      {self_.pid, activity.threadId, start, start + static_cast<int64_t>(activity.end - activity.start)},
      name.text,
      {activity.correlationId},
      activity.returnValue != 0};
  if (!name.polls) {
    end_polling();
    pen_.write(channel_, call);
  } else if (call.name == polling_.name && call.tid == polling_.tid && call.start - polling_.end < kBreakInPolling) {
    polling_.end = std::max(polling_.end, call.end);
  } else {
    end_polling();
    polling_ = call;
  }
  return true;
}

void Translator::end_polling() {
  if (polling_.end != 0) pen_.write(channel_, polling_);
  polling_ = {};
}

void Translator::add_overhead(const CUpti_Activity& activity) {
  const auto& overhead = as<CUpti_ActivityOverhead>(activity);
  const auto kind = static_cast<uint32_t>(overhead.overheadKind);
  if (kind == kFullCommandBuffer && library_.version >= kCuda124) {
    std::free(as<OverheadWithData>(activity).data);  // no other kind has any
  }
  const uint32_t tid = overhead.objectId.pt.threadId;
  // A full command buffer is the program's own back-pressure, and shows in its launch.
  if (overhead.objectKind != CUPTI_ACTIVITY_OBJECT_THREAD || kind == kFullCommandBuffer || tid == self_.tid) return;
  if (overhead.start == 0 || overhead.end < overhead.start) return;
  const int64_t start = clock_.ours(overhead.start);
  if (start < from_) return;
  rec::Hold hold{
      {self_.pid, tid, start, start + static_cast<int64_t>(overhead.end - overhead.start)}, Why::kProfiler, "CUPTI"};
  if (kind == kCompilerOverhead) hold = {hold, Why::kJitCompile, "the driver's compiler"};
  if (kind == kModuleLoadOverhead) hold = {hold, Why::kModuleLoad, "module loading"};
  if (kind == kLazyLoadOverhead) hold = {hold, Why::kModuleLoad, "lazy function loading"};
  pen_.write(channel_, hold);
}

// 0 if its definition found no room; the next use tries again.
uint32_t Translator::text_id(std::string_view text) {
  if (const auto known = texts_.find(text); known != texts_.end()) return known->second;
  const uint32_t id = ++channel_.last_text;
  if (!pen_.write(channel_, rec::Text{{}, id, text})) return 0;
  texts_.emplace(text, id);
  return id;
}

Translator::CallName Translator::call_name(CUpti_CallbackDomain domain, CUpti_CallbackId id) {
  CallName& known = call_names_[uint64_t{domain} << 32 | id];
  if (known.text == 0) {
    const std::string_view name = library_.call_name(domain, id);
    known = {text_id(name), name.find("EventQuery") != name.npos || name.find("StreamQuery") != name.npos};
    saw_graphs_ = saw_graphs_ || name.starts_with("cudaGraph") || name.starts_with("cuGraph") ||
                  name.find("BeginCapture") != name.npos;
    if (name.find("ProfilerStart") != name.npos && channel_.range.by == rec::CaptureRange::By::kNothing &&
        !channel_.watching) {
      rec::write_note(
          channel_,
          "The program calls cudaProfilerStart. To record only up to its cudaProfilerStop, add --capture-range.");
    }
    if (library_.version < kCuda126 && name.find("GraphConditionalHandleCreate") != name.npos) {
      rec::write_note(channel_,
                      "This CUPTI does not time the conditional nodes of graphs, so their work may look like idle "
                      "time. That of CUDA 12.6 and later does: name one with --cupti.");
    }
  }
  return known;
}

}  // namespace gapscope::cupti
