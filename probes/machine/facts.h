// What the machine says of itself. Reading it makes no CUDA context and needs no privileges.
// docs/probe.md lists the keys. A fact that cannot be read is left out.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <variant>

namespace gapscope::machine {

using Fact = std::variant<bool, int64_t, double, std::string>;
using Facts = std::map<std::string, Fact>;

// Each `root` is the folder that holds proc, sys and etc.

// CPU, kernel, scheduler, memory, and the limits on this process.
Facts host_facts(const std::filesystem::path& root = "/");

// The file system and the disk that hold `folder`.
Facts disk_facts(const std::filesystem::path& folder, const std::filesystem::path& root = "/");

constexpr const char* kNvmlLibrary = "libnvidia-ml.so.1";

// Driver and GPU, from NVML; empty without it. `which` is an index, a UUID or a PCI address; empty means the first
// visible GPU. Only CUDA itself knows gpu_sm_count and copy_engines, so they are not among these.
Facts gpu_facts(const std::string& which = "", const std::filesystem::path& root = "/",
                const std::string& nvml_library = kNvmlLibrary);

// All three, for the current folder and the first visible GPU.
Facts machine_facts();

}  // namespace gapscope::machine
