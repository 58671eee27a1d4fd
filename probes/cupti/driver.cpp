#include "probes/cupti/driver.h"

#include <cuda.h>
#include <dlfcn.h>

#include <chrono>
#include <thread>

#include "probes/channel/channel.h"

namespace gapscope::cupti {
namespace {

void* driver_function(const char* name) {
  static std::atomic<void*> driver = nullptr;
  if (driver == nullptr) driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  return driver != nullptr ? dlsym(driver, name) : nullptr;
}

// The arguments must have exactly the types of the function's parameters.
template <typename... Parameters>
CUresult call_driver(const char* name, Parameters... arguments) {
  const auto function = reinterpret_cast<CUresult (*)(Parameters...)>(driver_function(name));
  return function != nullptr ? function(arguments...) : CUDA_ERROR_NOT_FOUND;
}

bool context_drains_by(CUcontext context, int64_t deadline) {
  if (call_driver("cuCtxPushCurrent_v2", context) != CUDA_SUCCESS) return false;
  CUevent event = nullptr;
  CUresult state = can_see_gpus_drain() ? call_driver("cuEventCreate", &event, unsigned{CU_EVENT_DISABLE_TIMING})
                                        : call_driver("cuCtxSynchronize");
  if (event != nullptr) {
    state = call_driver("cuCtxRecordEvent", context, event);
    while ((state == CUDA_SUCCESS || state == CUDA_ERROR_NOT_READY) &&
           (state = call_driver("cuEventQuery", event)) == CUDA_ERROR_NOT_READY && rec::clock_now() < deadline)
      std::this_thread::sleep_for(std::chrono::microseconds(100));
    call_driver("cuEventDestroy_v2", event);
  }
  call_driver("cuCtxPopCurrent_v2", &context);
  return state == CUDA_SUCCESS;
}

}  // namespace

bool driver_has_started() {
  CUcontext current = nullptr;
  return call_driver("cuCtxGetCurrent", &current) == CUDA_SUCCESS;
}

int driver_version() {
  int version = 0;
  call_driver("cuDriverGetVersion", &version);
  return version;
}

DeviceFacts describe_device(uint32_t device) {
  DeviceFacts facts;
  const auto number = static_cast<CUdevice>(device);
  if (char name[128] = {}; call_driver("cuDeviceGetName", &name[0], int{sizeof name - 1}, number) == CUDA_SUCCESS)
    facts.name = name;
  if (CUuuid uuid{}; call_driver("cuDeviceGetUuid_v2", &uuid, number) == CUDA_SUCCESS)
    facts.uuid.assign(uuid.bytes, sizeof uuid.bytes);
  if (int engines = 0;
      call_driver("cuDeviceGetAttribute", &engines, CU_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT, number) == CUDA_SUCCESS)
    facts.copy_engines = static_cast<uint32_t>(engines);
  return facts;
}

bool can_see_gpus_drain() { return driver_function("cuCtxRecordEvent") != nullptr; }

bool gpus_drain_by(int64_t deadline) {
  CUcontext current = nullptr;
  call_driver("cuCtxGetCurrent", &current);
  bool drained = current == nullptr || context_drains_by(current, deadline);
  int devices = 0;
  call_driver("cuDeviceGetCount", &devices);
  for (CUdevice device = 0; drained && device < devices; ++device) {
    unsigned flags = 0;
    int active = 0;
    CUcontext primary = nullptr;
    call_driver("cuDevicePrimaryCtxGetState", device, &flags, &active);
    if (active == 0 || call_driver("cuDevicePrimaryCtxRetain", &primary, device) != CUDA_SUCCESS) continue;
    drained = primary == current || context_drains_by(primary, deadline);
    call_driver("cuDevicePrimaryCtxRelease_v2", device);
  }
  return drained;
}

void make_driver_call() {
  CUcontext current = nullptr;
  call_driver("cuCtxGetCurrent", &current);
}

}  // namespace gapscope::cupti
