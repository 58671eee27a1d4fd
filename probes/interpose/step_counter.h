#pragma once

#include <atomic>
#include <cstdint>

namespace gapscope::interpose {

// Counts a loop's steps from its launches alone. A kernel marks steps if it comes at even distances for most of its
// time, which a layer's kernel does not, since the backward pass lies between its runs.
class StepCounter {
 public:
  struct Reading {
    bool marks_steps = false;
    uint32_t step = 0;  // how often it was launched before
    uint32_t launches_a_step = 0;
  };

  // A launch that comes while another thread is in here is left out, so that no thread ever waits.
  Reading count_launch(intptr_t handle, bool is_graph, int64_t now) {
    if (busy_.exchange(true, std::memory_order_acquire)) return {};
    Kernel* kernel = find(handle);
    const Reading reading = kernel != nullptr ? advance(*kernel, is_graph, now) : Reading{};
    ++launches_;
    busy_.store(false, std::memory_order_release);
    return reading;
  }

  void count_exchange() { exchanges_.fetch_add(1, std::memory_order_relaxed); }

 private:
  static constexpr uint32_t kKernels = 4096;
  static constexpr uint32_t kFewestSteps = 4;
  static constexpr uint64_t kFewestLaunches = 4;         // of a step; loading a model repeats a copy and a cast
  static constexpr int64_t kLongEnough = 1'000'000'000;  // for any loop to be the main one

  struct Kernel {
    intptr_t handle = 0;
    uint32_t count = 0;
    uint64_t first = 0;
    uint64_t last = 0;
    uint64_t distance = 0;
    uint64_t even = 0;  // launches within its even distances
    uint64_t exchanges_before = 0;
    int64_t since = 0;
  };

  Kernel* find(intptr_t handle) {
    const uint64_t hash = static_cast<uint64_t>(handle) * 0x9e3779b97f4a7c15 >> 32;
    for (uint32_t tried = 0; tried < 64; ++tried) {
      Kernel& kernel = kernels_[(hash + tried) % kKernels];
      if (kernel.handle == 0) kernel.handle = handle;
      if (kernel.handle == handle) return &kernel;
    }
    return nullptr;
  }

  // The layers of the first forward pass look like steps too. But they are soon over, and wait for nothing.
  Reading advance(Kernel& kernel, bool is_graph, int64_t now) {
    if (kernel.count == 0) kernel = {kernel.handle, 0, launches_, launches_, 0, 0, exchanges_, now};
    const uint64_t distance = launches_ - kernel.last;
    const bool is_even =
        kernel.count == 1 || (8 * distance >= 7 * kernel.distance && 7 * distance <= 8 * kernel.distance);
    if (is_even) kernel.even += distance;
    kernel.last = launches_;
    kernel.distance = distance;
    const bool regular = is_even && kernel.count >= kFewestSteps && 5 * kernel.even >= 4 * (launches_ - kernel.first);
    const bool exchanges_data = exchanges_ - kernel.exchanges_before >= kernel.count && distance >= kFewestLaunches;
    return {regular && (is_graph || exchanges_data || now - kernel.since >= kLongEnough), kernel.count++,
            static_cast<uint32_t>(distance)};
  }

  std::atomic<bool> busy_ = false;
  std::atomic<uint64_t> exchanges_ = 0;
  uint64_t launches_ = 0;
  Kernel kernels_[kKernels];
};

}  // namespace gapscope::interpose
