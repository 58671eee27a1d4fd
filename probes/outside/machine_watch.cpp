#include "probes/outside/machine_watch.h"

#include <fmt/format.h>

#include <bit>
#include <cmath>

#include "probes/machine/kernel_files.h"

namespace gapscope::outside {
namespace {

struct HostCounter {
  std::string_view name;
  std::string_view unit;
  double scale;  // from the kernel's count a second
  bool in_vmstat;
  std::string_view key;
  size_t column = 0;
};

constexpr double kMegabytesPerKibibyte = 1024 / 1e6;
constexpr double kCpusPerTick = 0.01;  // /proc/stat counts in hundredths of a second

constexpr HostCounter kHostCounters[] = {
    {"disk reads", "MB/s", kMegabytesPerKibibyte, true, "pgpgin"},
    {"disk writes", "MB/s", kMegabytesPerKibibyte, true, "pgpgout"},
    {"I/O wait", "CPUs", kCpusPerTick, false, "cpu", 4},
    {"CPU time taken by the hypervisor", "CPUs", kCpusPerTick, false, "cpu", 7},
    {"interrupts", "a second", 1, false, "intr"},
    {"context switches", "a second", 1, false, "ctxt"},
    {"forks", "a second", 1, false, "processes"},
    {"memory compaction stalls", "a second", 1, true, "compact_stall"},
    {"NUMA balancing faults", "a second", 1, true, "numa_hint_faults"},
    {"major page faults", "a second", 1, true, "pgmajfault"},
};

struct ThrottleReason {
  std::string_view name;
  unsigned long long bits;
};

// The bits are NVML's nvmlClocksThrottleReason*: power cap and power brake, thermal in software and hardware.
constexpr ThrottleReason kThrottleReasons[] = {
    {"GPU throttling for power", 0x4 | 0x80},
    {"GPU throttling for heat", 0x20 | 0x40},
    {"GPU hardware slowdown", 0x8},
};

// As NVML spells it: "GPU-" and groups of 4, 2, 2, 2 and 6 bytes.
std::string uuid_text(std::string_view bytes) {
  std::string text = "GPU";
  for (size_t i = 0; i < bytes.size(); ++i) {
    const bool new_group = i == 0 || (i >= 4 && i <= 10 && i % 2 == 0);
    text += fmt::format("{}{:02x}", new_group ? "-" : "", static_cast<uint8_t>(bytes[i]));
  }
  return text;
}

}  // namespace

MachineWatch::MachineWatch(rec::Channel& channel, const std::filesystem::path& root, const std::string& nvml_library)
    : channel_(channel),
      nvml_(nvml_library),
      stat_(Descriptor::for_reading(root / "proc/stat")),
      vmstat_(Descriptor::for_reading(root / "proc/vmstat")),
      buffer_(256 << 10) {}

void MachineWatch::write_facts(const machine::Facts& facts) {
  using Type = rec::MachineFact::Type;
  for (const auto& [key, value] : facts) {
    rec::MachineFact fact{{}, key};
    if (const auto* text = std::get_if<std::string>(&value)) fact.text = *text;
    if (const auto* flag = std::get_if<bool>(&value)) fact = {{}, key, Type::kBool, {}, *flag ? 1U : 0U};
    if (const auto* whole = std::get_if<int64_t>(&value))
      fact = {{}, key, Type::kInteger, {}, std::bit_cast<uint64_t>(*whole)};
    if (const auto* real = std::get_if<double>(&value))
      fact = {{}, key, Type::kReal, {}, std::bit_cast<uint64_t>(*real)};
    pen_.write(channel_, fact);
  }
}

void MachineWatch::add_gpu(std::string_view uuid) {
  const std::lock_guard lock(mutex_);
  const std::string text = uuid_text(uuid);
  if (!uuid.empty() && std::ranges::find(uuids_, text) == uuids_.end()) uuids_.push_back(text);
}

void MachineWatch::poll(int64_t now) {
  const rec::Event stretch{0, 0, std::exchange(read_at_, now), now};
  read_host(stretch);
  meet_gpus();
  read_gpus(stretch);
}

void MachineWatch::write_reading(const rec::Event& stretch, std::string_view name, std::string_view unit,
                                 double value) {
  if (stretch.start == 0) return;
  pen_.write(channel_, rec::Reading{stretch, name, unit, static_cast<uint64_t>(std::llround(value * 1000))});
}

void MachineWatch::read_host(const rec::Event& stretch) {
  const double seconds = static_cast<double>(stretch.end - stretch.start) / 1e9;
  for (const bool vmstat : {false, true}) {
    const std::string_view text = (vmstat ? vmstat_ : stat_).reread(buffer_);
    for (const HostCounter& counter : kHostCounters) {
      if (counter.in_vmstat != vmstat || text.find(counter.key) == std::string_view::npos) continue;
      const uint64_t total = machine::number_after(text, counter.key, counter.column);
      const uint64_t before = std::min(total, std::exchange(totals_[counter.name], total));
      write_reading(stretch, counter.name, counter.unit, static_cast<double>(total - before) * counter.scale / seconds);
    }
  }
}

void MachineWatch::meet_gpus() {
  std::unique_lock lock(mutex_);
  const std::vector<std::string> fresh(uuids_.begin() + std::ssize(gpus_), uuids_.end());
  lock.unlock();
  for (const std::string& uuid : fresh) {
    machine::NvmlDevice device = nullptr;
    nvml_.call("nvmlDeviceGetHandleByUUID", uuid.c_str(), &device);
    gpus_.push_back(device);
  }
}

// Not the list of processes, which takes the driver's lock for milliseconds.
void MachineWatch::read_gpus(const rec::Event& stretch) {
  for (size_t i = 0; i < gpus_.size(); ++i) {
    if (gpus_[i] == nullptr) continue;
    const auto write = [&](std::string_view name, std::string_view unit, double value) {
      write_reading(stretch, i == 0 ? std::string(name) : fmt::format("{} ({})", name, i + 1), unit, value);
    };
    if (const auto mhz = nvml_.number("nvmlDeviceGetClockInfo", gpus_[i], machine::kSmClock)) {
      write("GPU clock", "MHz", static_cast<double>(*mhz));
    }
    if (unsigned long long bits = 0; nvml_.call("nvmlDeviceGetCurrentClocksThrottleReasons", gpus_[i], &bits)) {
      for (const ThrottleReason& reason : kThrottleReasons)
        write(reason.name, "%", (bits & reason.bits) != 0 ? 100 : 0);
    }
  }
}

}  // namespace gapscope::outside
