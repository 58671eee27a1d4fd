// A .NET profiler that asks only to be told when the runtime suspends and resumes its threads.
#include <array>

#include "probes/runtimes/runtimes.h"
#include "probes/runtimes/slots.h"

namespace gapscope::runtimes {
namespace {

struct Guid {
  uint32_t first;
  uint16_t second;
  uint16_t third;
  std::array<uint8_t, 8> rest;
  bool operator==(const Guid&) const = default;
};

// These ids, slots and flags are from the runtime's corprof.idl.
constexpr Guid kProfilerCallback{0x176FBED1, 0xA55C, 0x4796, {0x98, 0xCA, 0xA9, 0xDA, 0x0E, 0xF8, 0x83, 0xE7}};
constexpr Guid kProfilerCallback2{0x8A8CC829, 0xCCF2, 0x49FE, {0xBB, 0xAE, 0x0F, 0x02, 0x22, 0x28, 0x07, 0x1A}};
constexpr Guid kProfilerInfo{0x28B5557D, 0x3F3F, 0x48B4, {0x90, 0xB2, 0x5F, 0x9E, 0xEA, 0x2F, 0x6C, 0x48}};
constexpr int32_t kNoInterface = static_cast<int32_t>(0x80004002);

constexpr size_t kQueryInterface = 0;
constexpr size_t kCreateInstance = 3;  // of IClassFactory
constexpr size_t kInitialize = 3;      // of ICorProfilerCallback
constexpr size_t kSuspendStarted = 42;
constexpr size_t kResumeStarted = 45;
constexpr size_t kSetEventMask = 16;  // of ICorProfilerInfo
constexpr uint32_t kMonitorSuspends = 0x10000;
constexpr int kForCollection = 1;
constexpr int kForCollectionPreparation = 7;

// Every method that is not set succeeds and does nothing.
struct ComObject {
  void** table = slots;
  void* slots[96] = {};

  void clear() {
    std::fill(std::begin(slots), std::end(slots), reinterpret_cast<void*>(+[] { return int32_t{0}; }));
  }
  void set(size_t slot, auto* function) { slots[slot] = reinterpret_cast<void*>(function); }
};

rec::Channel* dotnet_channel = nullptr;
constinit ComObject factory;
constinit ComObject profiler;
std::atomic<int64_t> suspension_start = 0;
std::atomic<bool> for_collection = false;

int32_t query_factory(void* self, const Guid* /*wanted*/, void** result) {
  *result = self;
  return 0;
}

int32_t query_profiler(void* /*self*/, const Guid* wanted, void** result) {
  *result = *wanted == kProfilerCallback || *wanted == kProfilerCallback2 ? &profiler : nullptr;
  return *result != nullptr ? 0 : kNoInterface;
}

int32_t create_profiler(void* /*self*/, void* /*outer*/, const Guid* wanted, void** result) {
  return query_profiler(&profiler, wanted, result);
}

int32_t initialize_profiler(void* /*self*/, void* runtime) {
  void* info = nullptr;
  if (dotnet_channel == nullptr) return 0;
  if (call_slot(runtime, kQueryInterface, &kProfilerInfo, &info) != 0 ||
      call_slot(info, kSetEventMask, kMonitorSuspends) != 0) {
    rec::write_note(*dotnet_channel, ".NET's collections are not recorded: the runtime refused the profiler.");
  }
  return 0;
}

int32_t on_suspend(void* /*self*/, int reason) {
  for_collection = reason == kForCollection || reason == kForCollectionPreparation;
  suspension_start = rec::clock_now();
  return 0;
}

int32_t on_resume(void* /*self*/) {
  write_collection(*dotnet_channel, suspension_start.exchange(0), rec::Hold::Why::kWorldCollection,
                   for_collection ? ".NET" : ".NET, suspended for the runtime's own work");
  return 0;
}

}  // namespace

extern "C" [[gnu::visibility("default")]] int32_t DllGetClassObject(const void* /*id*/, const void* /*wanted*/,
                                                                    void** result) {
  if (dotnet_channel == nullptr) dotnet_channel = rec::attach_channel();
  factory.clear();
  factory.set(kQueryInterface, query_factory);
  factory.set(kCreateInstance, create_profiler);
  profiler.clear();
  profiler.set(kQueryInterface, query_profiler);
  profiler.set(kInitialize, initialize_profiler);
  profiler.set(kSuspendStarted, on_suspend);
  profiler.set(kResumeStarted, on_resume);
  *result = &factory;
  return 0;
}

}  // namespace gapscope::runtimes
