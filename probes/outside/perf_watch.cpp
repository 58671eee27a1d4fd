#include "probes/outside/perf_watch.h"

#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include <bit>
#include <system_error>

#include "probes/machine/kernel_files.h"

namespace gapscope::outside {
namespace {

constexpr size_t kAllRingsBytes = 8 << 20;
constexpr uint16_t kDeepestSample = 24;
constexpr uint32_t kFaultsPerSample = 128;
constexpr int64_t kSlowestFault = 50 * rec::kMicrosecond;  // further apart, faults are not what a thread is busy with

size_t page_size() { return static_cast<size_t>(sysconf(_SC_PAGESIZE)); }

[[noreturn]] void perf_failed() { throw std::system_error(errno, std::generic_category()); }

Descriptor open_event(pid_t pid, int cpu, bool faults) {
  perf_event_attr event{};
  event.size = sizeof event;
  event.type = PERF_TYPE_SOFTWARE;
  event.config = faults ? PERF_COUNT_SW_PAGE_FAULTS : PERF_COUNT_SW_CPU_CLOCK;
  event.sample_period = faults ? kFaultsPerSample : PerfWatch::kSamplePeriod;
  event.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | (faults ? 0 : PERF_SAMPLE_CALLCHAIN);
  event.sample_max_stack = faults ? 0 : kDeepestSample;
  event.disabled = event.inherit = event.sample_id_all = event.use_clockid = 1;
  event.exclude_kernel = event.exclude_hv = event.exclude_callchain_kernel = 1;
  event.context_switch = event.task = faults ? 0 : 1;
  event.clockid = CLOCK_MONOTONIC;
  Descriptor opened(static_cast<int>(syscall(SYS_perf_event_open, &event, pid, cpu, -1, PERF_FLAG_FD_CLOEXEC)));
  if (!opened) perf_failed();
  return opened;
}

template <typename Value>
Value take_value(std::string_view& bytes) {
  Value value{};
  const std::string_view taken = rec::take_bytes(bytes, sizeof value);
  std::memcpy(&value, taken.data(), taken.size());
  return value;
}

// How a sample begins, and every other record ends.
struct Stamp {
  uint32_t pid;
  uint32_t tid;
  int64_t time;
  uint64_t id;
};

}  // namespace

PerfWatch::Ring::Ring(Descriptor event, size_t bytes) : samples(std::move(event)), size_(bytes) {
  void* memory = mmap(nullptr, page_size() + size_, PROT_READ | PROT_WRITE, MAP_SHARED, samples.get(), 0);
  if (memory == MAP_FAILED) throw NoLockedMemory();
  memory_ = static_cast<char*>(memory);
}

PerfWatch::Ring::Ring(Ring&& other) noexcept
    : samples(std::move(other.samples)),
      faults(std::move(other.faults)),
      fault_id(other.fault_id),
      cpu(other.cpu),
      memory_(std::exchange(other.memory_, nullptr)),
      size_(other.size_) {}

PerfWatch::Ring::~Ring() {
  if (memory_ != nullptr) munmap(memory_, page_size() + size_);
}

void PerfWatch::Ring::take(std::string& bytes) {
  auto& control = *reinterpret_cast<perf_event_mmap_page*>(memory_);
  const uint64_t head = std::atomic_ref(control.data_head).load(std::memory_order_acquire);
  const size_t from = control.data_tail % size_;
  const size_t size = head - control.data_tail;
  const size_t before_wrap = std::min(size, size_ - from);
  const char* data = memory_ + page_size();
  bytes.append(data + from, before_wrap).append(data, size - before_wrap);
  std::atomic_ref(control.data_tail).store(head, std::memory_order_release);
}

PerfWatch::PerfWatch(pid_t pid, rec::Channel& channel) : channel_(channel) {
  const std::vector<int> cpus = machine::expand_list(machine::first_line("/sys/devices/system/cpu/online"));
  if (cpus.empty()) throw std::system_error(ENODEV, std::generic_category());
  // Locked memory is rationed for each user, so the rings may all have to be smaller than we would like.
  for (size_t bytes = std::clamp<size_t>(std::bit_floor(kAllRingsBytes / cpus.size()), 64 << 10, 512 << 10);;
       bytes /= 2) {
    try {
      open_rings(pid, cpus, bytes);
      return;
    } catch (const NoLockedMemory&) {
      if (bytes <= page_size()) throw;
      rings_.clear();
    }
  }
}

void PerfWatch::open_rings(pid_t pid, const std::vector<int>& cpus, size_t bytes_each) {
  for (const int cpu : cpus) {
    Ring& ring = rings_.emplace_back(open_event(pid, cpu, false), bytes_each);
    ring.cpu = static_cast<uint32_t>(cpu);
    ring.faults = open_event(pid, cpu, true);
    if (ioctl(ring.faults.get(), PERF_EVENT_IOC_SET_OUTPUT, ring.samples.get()) != 0) perf_failed();
    if (ioctl(ring.faults.get(), PERF_EVENT_IOC_ID, &ring.fault_id) != 0) perf_failed();
  }
}

void PerfWatch::enable() {
  read_until_ = rec::clock_now();
  for (const Ring& ring : rings_) {
    for (const Descriptor* event : {&ring.samples, &ring.faults}) ioctl(event->get(), PERF_EVENT_IOC_ENABLE, 0);
  }
}

void PerfWatch::finish() {
  for (const Ring& ring : rings_) {
    for (const Descriptor* event : {&ring.samples, &ring.faults}) ioctl(event->get(), PERF_EVENT_IOC_DISABLE, 0);
  }
  const int64_t now = rec::clock_now();
  read_until(now);
  for (const auto& [tid, thread] : threads_) {
    if (thread.off.start != 0) apply({{thread.off.pid, tid, now, now}, Moment::What::kIn, thread.off.cpu_left});
  }
  pen_.put_down(channel_);
  threads_.clear();
  moments_.clear();
}

void PerfWatch::read_until(int64_t time) {
  std::string bytes;
  for (Ring& ring : rings_) {
    bytes.clear();
    ring.take(bytes);
    for (std::string_view rest = bytes; !rest.empty();) {
      const auto header = take_value<perf_event_header>(rest);
      parse(ring, header, rec::take_bytes(rest, header.size - sizeof header));
    }
  }
  std::ranges::stable_sort(moments_, {}, [](const Moment& moment) { return moment.at.start; });
  const auto later = std::ranges::partition_point(moments_, [&](const Moment& m) { return m.at.start <= time; });
  std::for_each(moments_.begin(), later, [&](const Moment& moment) { apply(moment); });
  moments_.erase(moments_.begin(), later);
  read_until_ = time;
}

void PerfWatch::parse(const Ring& ring, const perf_event_header& header, std::string_view body) {
  using What = Moment::What;
  if (body.size() < sizeof(Stamp)) return;
  std::string_view tail = body.substr(body.size() - sizeof(Stamp));
  const auto stamp = take_value<Stamp>(header.type == PERF_RECORD_SAMPLE ? body : tail);
  const rec::Event at{stamp.pid, stamp.tid, stamp.time, stamp.time};
  if (header.type == PERF_RECORD_SWITCH) {
    const What out = (header.misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT) != 0 ? What::kPreempted : What::kBlocked;
    moments_.push_back({at, (header.misc & PERF_RECORD_MISC_SWITCH_OUT) != 0 ? out : What::kIn, ring.cpu});
  } else if (header.type == PERF_RECORD_EXIT) {
    moments_.push_back({at, What::kExit});
  } else if (header.type == PERF_RECORD_LOST) {
    take_value<uint64_t>(body);
    const rec::Event stretch{0, 0, std::min(read_until_, stamp.time), stamp.time};
    pen_.write(channel_, rec::Lost{stretch, rec::Lost::What::kScheduling, take_value<uint64_t>(body)});
    moments_.push_back({stretch, What::kLost});
  } else if (header.type == PERF_RECORD_SAMPLE && stamp.id == ring.fault_id) {
    moments_.push_back({at, What::kFaults});
  } else if (header.type == PERF_RECORD_SAMPLE) {
    take_value<uint64_t>(body);  // the number of addresses
    take_value<uint64_t>(body);  // PERF_CONTEXT_USER
    pen_.write(channel_, rec::CpuSample{at, body});
  }
}

void PerfWatch::apply(const Moment& moment) {
  using What = Moment::What;
  if (moment.what == What::kLost) return threads_.clear();  // any of them may have come back unseen
  if (moment.what == What::kExit) return void(threads_.erase(moment.at.tid));
  ThreadState& thread = threads_[moment.at.tid];
  const int64_t time = moment.at.start;
  if (moment.what == What::kFaults) {
    const int64_t previous = std::exchange(thread.last_faults, time);
    if (time - previous > kFaultsPerSample * kSlowestFault) return;
    pen_.write(channel_, rec::Faults{{moment.at.pid, moment.at.tid, previous, time}, kFaultsPerSample});
  } else if (moment.what != What::kIn) {
    thread.off = {moment.at, moment.what == What::kPreempted, moment.cpu};
    thread.last_faults = 0;
  } else if (thread.off.start != 0) {
    thread.off.end = time;
    thread.off.cpu_resumed = moment.cpu;
    pen_.write(channel_, std::exchange(thread.off, {}));
  }
}

}  // namespace gapscope::outside
