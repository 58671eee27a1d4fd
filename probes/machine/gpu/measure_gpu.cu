#include <vector>

#include "probes/machine/gpu/duration.cuh"
#include "probes/machine/gpu/resources.h"
#include "probes/machine/survey.h"

namespace gapscope::machine {
namespace {

using namespace gpu;

__constant__ int constant_value;

__global__ void last_for(int64_t ns) { const LastAtLeast duration(ns); }

void add_device_facts(Facts& facts, int device) {
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, device));
  facts["gpu_name"] = std::string(properties.name);
  facts["gpu_compute_capability"] = std::to_string(properties.major) + "." + std::to_string(properties.minor);
  facts["gpu_memory_bytes"] = static_cast<int64_t>(properties.totalGlobalMem);
  facts["gpu_sm_count"] = int64_t{properties.multiProcessorCount};
  facts["copy_engines"] = int64_t{properties.asyncEngineCount};
  facts["ecc_enabled"] = properties.ECCEnabled != 0;
}

class GpuMeasurer {
 public:
  GpuMeasurer(Survey& survey, int64_t budget_ns) : survey_(survey), budget_ns_(budget_ns) {}

  void launches() {
    time_queued("launch_ns", "launching a kernel, in a loop", [&] { launch(0); });
    time("launch_roundtrip_ns", "launching a kernel and waiting for it", [&] {
      launch(0);
      wait_for(stream_);
    });
  }

  void tiny_copies() {
    int value = 0;
    const auto pinned = pinned_array<int>(1);
    const auto on_device = device_array<int>(1);
    time("tiny_copy_to_device_ns", "cudaMemcpy of 4 bytes to the GPU",
         [&] { check(cudaMemcpy(on_device.get(), &value, sizeof value, cudaMemcpyHostToDevice)); });
    time("tiny_copy_to_host_ns", "cudaMemcpy of 4 bytes from the GPU",
         [&] { check(cudaMemcpy(&value, on_device.get(), sizeof value, cudaMemcpyDeviceToHost)); });
    time("tiny_copy_to_symbol_ns", "cudaMemcpyToSymbol of 4 bytes",
         [&] { check(cudaMemcpyToSymbol(constant_value, &value, sizeof value)); });
    time_queued("tiny_copy_async_ns", "cudaMemcpyAsync of 4 bytes, in a loop",
                [&] { upload(on_device.get(), pinned.get(), 1, stream_); });
  }

  void wakeups() {
    wakeup("wakeup_spin_ns", "overhead of a spinning wait for a 1 ms kernel", cudaEventDisableTiming);
    wakeup("wakeup_blocking_ns", "overhead of a blocking wait for a 1 ms kernel",
           cudaEventDisableTiming | cudaEventBlockingSync);
  }

  void bandwidths() {
    constexpr size_t kBytes = size_t{32} << 20;
    const auto pinned = pinned_array<char>(2 * kBytes);
    const auto on_device = device_array<char>(2 * kBytes);
    const std::vector<char> pageable(kBytes, 1);
    const Stream other = make_stream();
    const auto up = [&] { upload(on_device.get(), pinned.get(), kBytes, stream_); };
    const auto down = [&] { download(pinned.get() + kBytes, on_device.get() + kBytes, kBytes, other); };
    rate("copy_pageable_bytes_per_s", "copying to the GPU from pageable memory", kBytes,
         [&] { upload(on_device.get(), pageable.data(), kBytes, stream_); });
    rate("copy_to_device_bytes_per_s", "copying to the GPU from pinned memory", kBytes, up);
    rate("copy_to_host_bytes_per_s", "copying from the GPU to pinned memory", kBytes, down);
    rate("copy_both_ways_bytes_per_s", "copying both ways at once, combined", 2 * kBytes, [&] {
      up();
      down();
    });
  }

 private:
  using Action = std::function<void()>;

  void launch(int64_t ns) {
    last_for<<<1, 32, 0, stream_.get()>>>(ns);
    check(cudaGetLastError());
  }

  void add(const char* key, const char* what, Unit unit, const std::function<double()>& sample) {
    survey_.measurements.push_back({key, what, unit, sample_for(budget_ns_, sample)});
  }

  void time(const char* key, const char* what, const Action& action) {
    add(key, what, Unit::kNanoseconds, [&] { return time_ns(action); });
  }

  // The host's share alone: in bursts too short to fill the queue, which drains between them.
  void time_queued(const char* key, const char* what, const Action& action) {
    constexpr int kBurst = 32;
    add(key, what, Unit::kNanoseconds, [&] {
      const double ns = time_ns([&] {
        for (int i = 0; i < kBurst; ++i) action();
      });
      wait_for(stream_);
      return ns / kBurst;
    });
  }

  void wakeup(const char* key, const char* what, unsigned event_flags) {
    constexpr int64_t kKernelNs = 1'000'000;
    const Event done = make_event(event_flags);
    const auto step = [&] {
      launch(kKernelNs);
      record(done, stream_);
      wait_for(done);
    };
    add(key, what, Unit::kNanoseconds, [&] { return time_ns(step) - kKernelNs; });
  }

  void rate(const char* key, const char* what, size_t bytes, const Action& copy) {
    const auto copy_and_wait = [&] {
      copy();
      check(cudaDeviceSynchronize());
    };
    add(key, what, Unit::kBytesPerSecond, [&] { return static_cast<double>(bytes) * 1e9 / time_ns(copy_and_wait); });
  }

  Survey& survey_;
  int64_t budget_ns_;
  Stream stream_ = make_stream();
};

}  // namespace

void gapscope_measure_gpu(Survey& survey, const SurveySettings& settings, std::string& pci_address) {
  if (const std::string why = why_no_gpu(); !why.empty()) {
    survey.skipped.push_back({"GPU", why});
    return;
  }
  try {
    check(cudaSetDevice(settings.device));
    check(cudaSetDeviceFlags(cudaDeviceScheduleSpin));
    char address[32] = {};
    check(cudaDeviceGetPCIBusId(address, sizeof address, settings.device));
    pci_address = address;
    add_device_facts(survey.facts, settings.device);
    GpuMeasurer measure(survey, settings.budget_ns);
    measure.launches();
    measure.tiny_copies();
    measure.wakeups();
    measure.bandwidths();
  } catch (const std::runtime_error& error) {
    survey.skipped.push_back({"GPU", error.what()});
  }
}

}  // namespace gapscope::machine
