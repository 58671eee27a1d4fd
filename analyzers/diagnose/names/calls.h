// What CUDA and libc calls do, by name.
#pragma once

#include <cstdint>
#include <string_view>

namespace gapscope {

enum class Api : uint8_t {
  kOther,
  kLaunch,
  kBlockingCopy,
  kAsyncCopy,
  kSync,
  kQuery,
  kAlloc,
  kModuleLoad,
  kJit,
  kCallback,
  kStreamWait,
  kBeginCapture,
  kEndCapture,
  kBuildGraph,
  kProfiler,
};

enum class Syscall : uint8_t {
  kOther,
  kFile,     // only ever on files
  kRead,     // on a file, a pipe or a socket
  kWrite,    // likewise
  kReceive,  // on a socket
  kSend,
  kPoll,
  kSleep,
  kYield,
  kLock,
  kFileLock,
  kCondition,
  kSemaphore,  // and futexes, barriers and joins: whoever ends these may leave no call in the trace
  kChildWait,
  kSuspend,  // until a signal arrives
  kWake,     // of a condition
  kPost,     // of a semaphore, or a signal to a thread
  kMemory,
  kIoctl,
  kLoadLibrary,
  kSpawn,
};

// Takes names without version suffixes, of the CUDA runtime, the CUDA driver or HIP.
Api classify_api(std::string_view name);
Syscall classify_syscall(std::string_view name);

constexpr bool is_graph_launch(std::string_view name) { return name.ends_with("GraphLaunch"); }
constexpr bool is_pool_free(std::string_view name) { return name.ends_with("FreeAsync"); }
constexpr bool is_copy(Api api) { return api == Api::kBlockingCopy || api == Api::kAsyncCopy; }
constexpr bool wakes_thread(Syscall call) { return call == Syscall::kWake || call == Syscall::kPost; }
constexpr bool waits_for_thread(Syscall call) {
  return call == Syscall::kLock || call == Syscall::kFileLock || call == Syscall::kCondition ||
         call == Syscall::kSemaphore;
}
constexpr bool waits_for_data(Syscall kind) {
  return kind == Syscall::kRead || kind == Syscall::kReceive || kind == Syscall::kPoll;
}

}  // namespace gapscope
