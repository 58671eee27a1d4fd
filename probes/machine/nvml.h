// NVML is loaded at run time and declared here, so that neither the driver nor the toolkit is needed to build.
#pragma once

#include <dlfcn.h>

#include <cstdint>
#include <optional>
#include <string>

namespace gapscope::machine {

using NvmlDevice = void*;
constexpr unsigned kSmClock = 1;
constexpr unsigned kMemoryClock = 2;

class Nvml {
 public:
  // The library stays loaded: it starts threads, which must not outlive their code.
  explicit Nvml(const std::string& library) : library_(dlopen(library.c_str(), RTLD_LAZY | RTLD_LOCAL)) {
    if (!call("nvmlInit_v2")) library_ = nullptr;
  }
  Nvml(const Nvml&) = delete;
  Nvml& operator=(const Nvml&) = delete;
  ~Nvml() { call("nvmlShutdown"); }

  // Whether the function exists and succeeded. The arguments must have exactly its parameters' types.
  template <typename... Parameters>
  bool call(const char* name, Parameters... arguments) const {
    if (library_ == nullptr) return false;
    const auto function = reinterpret_cast<int (*)(Parameters...)>(dlsym(library_, name));
    return function != nullptr && function(arguments...) == 0;
  }

  template <typename... Parameters>
  std::optional<int64_t> number(const char* name, Parameters... arguments) const {
    unsigned value = 0;
    if (!call(name, arguments..., &value)) return std::nullopt;
    return value;
  }

  // For settings that come as a pair: now, and after the next reset.
  std::optional<bool> setting(const char* name, NvmlDevice device) const {
    unsigned current = 0;
    if (!number(name, device, &current)) return std::nullopt;
    return current != 0;
  }

  template <typename... Parameters>
  std::string text(const char* name, Parameters... arguments) const {
    char buffer[128] = {};
    return call(name, arguments..., &buffer[0], unsigned{sizeof buffer - 1}) ? buffer : "";
  }

 private:
  void* library_;
};

}  // namespace gapscope::machine
