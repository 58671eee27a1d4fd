#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace gapscope {

// Each has its words in catalogue.cpp. `explain` lists them in this order, and kUnknown stays last.
enum class Cause : uint8_t {
  kFileIo,
  kGcPause,
  kGilWait,
  kLockWait,
  kInputWait,
  kSleep,
  kTimerTick,
  kPreempted,
  kCpuThrottled,
  kProcessStopped,
  kHostCompute,
  kPageFaults,
  kCudaAlloc,
  kModuleLoad,
  kJitCompile,
  kDriverCall,
  kTinyCopies,
  kPageableCopy,
  kSyncRoundtrip,
  kLaunchBound,
  kLaunchLatency,
  kHostCallback,
  kStreamWait,
  kUnifiedMemory,
  kGpuContention,
  kProfilerOverhead,
  kMissingRecords,
  kUnknown,
};

enum class Confidence : uint8_t { kLow, kMedium, kHigh };

// All that we say about a cause or an observation in general. `explain`, the reports and the docs draw on it.
struct Topic {
  std::string_view id;
  std::string_view title;
  std::string_view meaning;
  std::string_view recognised;
  std::string_view look_alikes;
  std::string_view fix;
};

std::span<const Topic> cause_topics();
const Topic& topic_of(Cause cause);
std::optional<Cause> cause_named(std::string_view id);

// Present in any healthy program.
constexpr bool is_routine(Cause cause) {
  return cause == Cause::kSyncRoundtrip || cause == Cause::kLaunchBound || cause == Cause::kLaunchLatency;
}

constexpr std::string_view name_of(Confidence confidence) {
  return confidence == Confidence::kHigh ? "high" : confidence == Confidence::kMedium ? "medium" : "low";
}

}  // namespace gapscope
