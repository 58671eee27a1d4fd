#include <algorithm>
#include <cstdlib>

#include "probes/machine/facts.h"
#include "probes/machine/kernel_files.h"
#include "probes/machine/nvml.h"

namespace gapscope::machine {
namespace {

struct NvmlMemory {
  unsigned long long total, free, used;
};

struct NvmlPciInfo {
  char legacy_address[16];
  unsigned domain, bus, device, device_id, subsystem_id;
  char address[32];
};

NvmlDevice find_device(const Nvml& nvml, std::string which) {
  if (which.empty()) {
    const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
    which = visible == nullptr ? "0" : visible;
    which = which.substr(0, which.find(','));
  }
  NvmlDevice device = nullptr;
  if (which.find(':') != std::string::npos) {
    nvml.call("nvmlDeviceGetHandleByPciBusId_v2", which.c_str(), &device);
  } else if (const auto index = leading_integer(which)) {
    nvml.call("nvmlDeviceGetHandleByIndex_v2", static_cast<unsigned>(*index), &device);
  } else if (!which.empty()) {
    nvml.call("nvmlDeviceGetHandleByUUID", which.c_str(), &device);
  }
  return device;
}

void add_numa_node(Facts& facts, const NvmlPciInfo& pci, const std::filesystem::path& root) {
  std::string address = pci.legacy_address;
  std::transform(address.begin(), address.end(), address.begin(), [](unsigned char c) { return std::tolower(c); });
  const auto node = leading_integer(first_line(root / "sys/bus/pci/devices" / address / "numa_node"));
  if (node && *node >= 0) facts["gpu_numa_node"] = *node;
}

void add_device(Facts& facts, const Nvml& nvml, NvmlDevice device) {
  const auto add = [&](const char* key, auto value) {
    if (value) facts[key] = *value;
  };
  add_text(facts, "gpu_name", nvml.text("nvmlDeviceGetName", device));
  if (NvmlMemory memory{}; nvml.call("nvmlDeviceGetMemoryInfo", device, &memory)) {
    facts["gpu_memory_bytes"] = static_cast<int64_t>(memory.total);
  }
  add("ecc_enabled", nvml.setting("nvmlDeviceGetEccMode", device));
  add("mig_enabled", nvml.setting("nvmlDeviceGetMigMode", device));
  add("pcie_generation", nvml.number("nvmlDeviceGetCurrPcieLinkGeneration", device));
  add("pcie_max_generation", nvml.number("nvmlDeviceGetMaxPcieLinkGeneration", device));
  add("pcie_lanes", nvml.number("nvmlDeviceGetCurrPcieLinkWidth", device));
  add("pcie_max_lanes", nvml.number("nvmlDeviceGetMaxPcieLinkWidth", device));
  add("gpu_clock_mhz", nvml.number("nvmlDeviceGetClockInfo", device, kSmClock));
  add("gpu_max_clock_mhz", nvml.number("nvmlDeviceGetMaxClockInfo", device, kSmClock));
  add("gpu_memory_clock_mhz", nvml.number("nvmlDeviceGetClockInfo", device, kMemoryClock));
  if (const auto milliwatts = nvml.number("nvmlDeviceGetEnforcedPowerLimit", device)) {
    facts["gpu_power_limit_watts"] = *milliwatts / 1000;
  }
  if (const auto mode = nvml.number("nvmlDeviceGetPersistenceMode", device)) facts["persistence_mode"] = *mode != 0;
}

}  // namespace

Facts gpu_facts(const std::string& which, const std::filesystem::path& root, const std::string& nvml_library) {
  Facts facts;
  const Nvml nvml(nvml_library);
  add_text(facts, "driver_version", nvml.text("nvmlSystemGetDriverVersion"));
  if (const auto version = nvml.number("nvmlSystemGetCudaDriverVersion")) {
    facts["cuda_version"] = std::to_string(*version / 1000) + "." + std::to_string(*version % 1000 / 10);
  }
  if (const auto count = nvml.number("nvmlDeviceGetCount_v2")) facts["gpu_count"] = *count;
  if (NvmlDevice device = find_device(nvml, which)) {
    add_device(facts, nvml, device);
    if (NvmlPciInfo pci{}; nvml.call("nvmlDeviceGetPciInfo_v3", device, &pci)) add_numa_node(facts, pci, root);
  }
  return facts;
}

}  // namespace gapscope::machine
