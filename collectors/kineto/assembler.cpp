#include "collectors/kineto/assembler.h"

#include <fmt/core.h>

#include <charconv>

#include "collectors/model/origin.h"
#include "collectors/support/statistics.h"

namespace gapscope::kineto {
namespace {

// Copies are named "Memcpy HtoD (Pageable -> Device)"; older ROCm says "CopyHostToDevice".
Direction direction_in(std::string_view name) {
  const auto has = [&](std::string_view part) { return name.find(part) != std::string_view::npos; };
  if (has("HtoD") || has("HtoA") || has("HostToDevice")) return Direction::kToDevice;
  if (has("DtoH") || has("AtoH") || has("DeviceToHost")) return Direction::kToHost;
  return has("HtoH") || has("HostToHost") ? Direction::kNone : Direction::kOnDevice;
}

// "<built-in method write of _io.BufferedWriter object at 0x7f…>" is one function, whatever the object.
std::string without_address(std::string_view frame) {
  const size_t address = frame.rfind(" object at 0x");
  return address == std::string_view::npos ? std::string(frame) : std::string(frame.substr(0, address)) + ">";
}

// "train.py(12): step", or a built-in function, which has no file. The line is the one on which the function begins.
Frame python_frame(std::string_view name, StringPool& strings) {
  const size_t close = name.rfind("): ");
  const size_t open = name.rfind('(', close);
  if (close == name.npos || open == name.npos) return {.symbol = strings.intern(name), .language = Language::kPython};
  Frame frame{.symbol = strings.intern(name.substr(close + 3)),
              .file = strings.intern(name.substr(0, open)),
              .language = Language::kPython};
  std::from_chars(&name[open + 1], &name[close], frame.line);
  return frame;
}

// Old traces list annotations, such as "ProfilerStep#5", among the operators.
RangeKind kind_of_operator(std::string_view name) {
  const bool annotation = name.find('#') != std::string_view::npos && name.find("::") == std::string_view::npos;
  return annotation ? RangeKind::kAnnotation : RangeKind::kOperator;
}

void describe_machine(const Header& header, Trace& trace) {
  trace.platform = header.rocm ? Platform::kRocm : platform_by_calls(trace);
  trace.source = trace.platform == Platform::kRocm ? "PyTorch profiler (ROCm)" : "PyTorch profiler";
  if (header.cuda_version > 0) {
    trace.machine["cuda_version"] = fmt::format("{}.{}", *header.cuda_version / 1000, *header.cuda_version % 1000 / 10);
  }
  for (Device& device : trace.devices) {
    const auto found = header.devices.find(device.id);
    if (found == header.devices.end()) continue;
    const DeviceProperties& gpu = found->second;
    device.name = gpu.name;
    if (!gpu.name.empty()) trace.machine.emplace("gpu_name", gpu.name);
    if (gpu.memory > 0) trace.machine.emplace("gpu_memory_bytes", gpu.memory);
    if (gpu.multiprocessors > 0) trace.machine.emplace("gpu_sm_count", gpu.multiprocessors);
  }
}

// The profiler records waits and queries too, so a trace with nothing but launches has been through a filter.
bool has_only_launches(const Trace& trace) {
  constexpr size_t kEnoughCalls = 200;
  size_t calls = 0;
  for (const Thread& thread : trace.threads) {
    for (const CudaCall& call : thread.cuda_calls) {
      const std::string& name = trace[call.name];
      const auto has = [&](const char* part) { return name.find(part) != std::string::npos; };
      if (!has("Launch") && !has("Memcpy") && !has("Memset")) return false;
    }
    calls += thread.cuda_calls.size();
  }
  return calls >= kEnoughCalls && trace.streams.size() > 1;
}

void say_what_is_absent(Trace& trace) {
  const auto any_thread = [&](auto has) { return std::any_of(trace.threads.begin(), trace.threads.end(), has); };
  const auto has_frames = [](const Thread& thread) {
    return std::any_of(thread.ranges.begin(), thread.ranges.end(),
                       [](const Range& range) { return range.kind == RangeKind::kPythonCall; });
  };
  const std::string fuller =
      "torch.profiler.profile(activities=[ProfilerActivity.CPU, ProfilerActivity.CUDA], with_stack=True)";
  if (!any_thread(has_frames)) trace.capabilities.lack(Evidence::kPythonFrames, fuller);
  if (!any_thread([](const Thread& t) { return !t.cuda_calls.empty(); })) {
    trace.capabilities.lack(Evidence::kCudaCalls, fuller);
  }
  if (has_only_launches(trace)) {
    trace.capabilities.lack(Evidence::kCudaCalls, fuller);
    trace.warnings.emplace_back(
        "This trace uses several streams but has no call that waits for one, so it seems to have been filtered or "
        "sampled. Gaps where work was removed are not real.");
  }
  lack_what_frameworks_miss(trace.platform, trace.capabilities);
  trace.capabilities.lack(Evidence::kGpuWork, fuller);
}

// Newer traces count from a base time; older ones from 1970.
std::optional<Ns> epoch_of(const Header& header, Ns origin) {
  constexpr Ns kYear2001 = 1'000'000'000 * kSecond;
  if (origin >= kYear2001) return origin;
  if (header.base_time >= kYear2001 && origin >= 0) return *header.base_time + origin;
  return std::nullopt;
}

}  // namespace

StringId Assembler::name_of(const Event& event, const Batch& batch) {
  auto& [category, id] = names_[static_cast<size_t>(event.name)];
  if (category == event.category) return id;
  category = event.category;
  const std::string& name = batch.names[event.name];
  if (category == Category::kPythonFrame) return id = builder_.intern(without_address(name));
  if (category == Category::kMemset) return id = builder_.intern("memset");
  return id = builder_.intern(category == Category::kCudaCall ? without_api_suffixes(name) : name);
}

Thread& Assembler::thread_of(const Event& event) {
  if (const std::pair key{event.pid, event.tid}; !thread_.id || thread_.key != key) {
    thread_ = {key, builder_.thread_id(event.pid, event.tid)};
  }
  return builder_.thread(*thread_.id);
}

void Assembler::add_work(const Event& event, const Batch& batch) {
  // GPU events do not name their process; finish() fills it in.
  if (const std::pair key{event.pid, event.tid}; !stream_.id || stream_.key != key) {
    stream_ = {key, builder_.stream_id(0, event.pid, event.tid)};
  }
  GpuWork work{event};
  work.size = event.size;
  work.stream = *stream_.id;
  work.launch = event.correlation;
  if (event.category == Category::kCopy) {
    const std::string& name = batch.names[event.name];
    describe_copy_(direction_in(name), work);
    work.pageable = name.find("Pageable") != std::string::npos;
  } else if (event.category == Category::kKernel) {
    auto& kernel = kernels_[static_cast<size_t>(event.name)];
    if (!kernel) kernel = builder_.kernel_name(batch.names[event.name]);
    kernel->give_to(work);
  } else {
    work.kind = WorkKind::kMemset;
    work.name = name_of(event, batch);
  }
  builder_.device(event.pid).work.push_back(work);
  if (event.group != StringId::kEmpty) {
    builder_.trace().memberships.push_back({event, work.stream, builder_.intern(batch.names[event.group])});
  }
}

// "thread 5316 (pt_autograd_0)". A thread that renamed itself is listed under both names, in either order.
void Assembler::add_name(const Event& event, std::string_view name) {
  if (const size_t open = name.find(" ("); name.starts_with("thread ") && open != name.npos && name.ends_with(')')) {
    name = name.substr(open + 2, name.size() - open - 3);
  }
  StringId& known = thread_names_[{event.pid, event.tid}];
  const std::string& before = builder_.trace()[known];
  if (before.empty() || before.starts_with("python") || before == "pt_main_thread") known = builder_.intern(name);
}

void Assembler::add_python_call(const Event& event, StringId name) {
  Trace& trace = builder_.trace();
  const auto [frame, added] = python_frames_.try_emplace(name);
  if (added) frame->second = trace.stacks.push(trace.stacks.intern(python_frame(trace[name], trace.strings)), {});
  thread_of(event).ranges.push_back(Range{event, name, RangeKind::kPythonCall, frame->second});
}

void Assembler::add(const Batch& batch) {
  names_.assign(batch.names.size(), {Category::kIgnored, StringId::kEmpty});
  kernels_.assign(batch.names.size(), std::nullopt);
  untimed_ += batch.untimed;
  for (const Event& event : batch.events) {
    const auto add_range = [&](RangeKind kind) {
      thread_of(event).ranges.push_back(Range{event, name_of(event, batch), kind});
    };
    const std::string& name = batch.names[event.name];
    recognised_ = recognised_ || event.category != Category::kThreadName;
    switch (event.category) {
      case Category::kKernel:
      case Category::kCopy:
      case Category::kMemset: add_work(event, batch); break;
      case Category::kCudaCall:
        thread_of(event).cuda_calls.push_back({event, name_of(event, batch), event.correlation});
        break;
      case Category::kOperator: add_range(kind_of_operator(name)); break;
      case Category::kAnnotation: add_range(RangeKind::kAnnotation); break;
      case Category::kPythonFrame: add_python_call(event, name_of(event, batch)); break;
      case Category::kOverhead:
        if (const auto kind = kind_of_overhead(name)) overheads_.push_back({event, *kind, name_of(event, batch)});
        break;
      case Category::kThreadName: add_name(event, name); break;
      case Category::kWindow:
      case Category::kIgnored: break;
    }
  }
}

Trace Assembler::finish(const Header& header, unsigned jobs) && {
  Trace& trace = builder_.trace();
  std::map<int64_t, size_t> calls_by_process;
  for (Thread& thread : trace.threads) {
    calls_by_process[thread.pid] += thread.cuda_calls.size();
    thread.name = thread_names_[{thread.pid, thread.tid}];
  }
  // The profiler records one process. Overhead records name neither it nor a thread.
  const int64_t pid = heaviest(calls_by_process).first;
  for (Stream& stream : trace.streams) stream.pid = pid;
  builder_.process(pid).pauses = std::move(overheads_);
  const auto launching = std::count_if(calls_by_process.begin(), calls_by_process.end(),
                                       [](const auto& process) { return process.second > 0; });
  if (launching > 1) {
    trace.warnings.push_back(fmt::format(
        "This file merges the traces of {} processes, and only the launches of process {} are followed. Give gapscope "
        "the original files.",
        launching, pid));
  }
  if (untimed_ > 0) trace.warnings.push_back(fmt::format("Events with no readable time were left out: {}.", untimed_));

  move_origin_to_start(trace);
  trace.epoch = epoch_of(header, trace.origin);
  trace.rank = header.rank;
  trace.world_size = header.world_size;
  describe_machine(header, trace);
  say_what_is_absent(trace);
  return std::move(builder_).finish(jobs);
}

}  // namespace gapscope::kineto
