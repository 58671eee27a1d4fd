// The benchmark's floor: CUPTI's activity records with default settings, thrown away unread.
// With BARE_CUPTI_KERNELS_ONLY it asks for the least that any tool needs to see a gap.
#include <cupti.h>
#include <dlfcn.h>

#include <cstdlib>
#include <initializer_list>

extern "C" int InitializeInjection() {
  constexpr size_t kBufferBytes = 1 << 20;
  void* cupti = dlopen(std::getenv("BARE_CUPTI_LIBRARY"), RTLD_LAZY);
  if (cupti == nullptr) std::abort();
  const auto take_buffers =
      reinterpret_cast<decltype(&cuptiActivityRegisterCallbacks)>(dlsym(cupti, "cuptiActivityRegisterCallbacks"));
  const auto enable = reinterpret_cast<decltype(&cuptiActivityEnable)>(dlsym(cupti, "cuptiActivityEnable"));
  take_buffers(
      [](uint8_t** bytes, size_t* size, size_t* most_records) {
        *bytes = static_cast<uint8_t*>(std::malloc(kBufferBytes));
        *size = kBufferBytes;
        *most_records = 0;
      },
      [](CUcontext, uint32_t, uint8_t* bytes, size_t, size_t) { std::free(bytes); });
  if (enable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) != CUPTI_SUCCESS) std::abort();
  if (std::getenv("BARE_CUPTI_KERNELS_ONLY") != nullptr) return 1;
  for (const auto kind : {CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMSET, CUPTI_ACTIVITY_KIND_RUNTIME,
                          CUPTI_ACTIVITY_KIND_DRIVER}) {
    if (enable(kind) != CUPTI_SUCCESS) std::abort();
  }
  return 1;
}
