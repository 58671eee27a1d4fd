// The CUDA runtime, and most profilers, find the driver's and CUPTI's functions through dlsym.
#include <dlfcn.h>

#include <cstring>

#include "probes/interpose/driver_calls.h"
#include "probes/interpose/journal.h"
#include "probes/interpose/other_profilers.h"

namespace gapscope::interpose {
namespace {

using Lookup = void* (*)(void* library, const char* name);

constinit std::atomic<Lookup> next_dlsym = nullptr;

// By version, since dlsym cannot be asked for itself. The first is that of today's glibc, and the others of older ones.
[[gnu::noinline]] Lookup find_next_dlsym() {
  void* found = nullptr;
  for (const char* version : {"GLIBC_2.34", "GLIBC_2.2.5", "GLIBC_2.17"}) {
    if (found == nullptr) found = dlvsym(RTLD_NEXT, "dlsym", version);
  }
  return next_dlsym = reinterpret_cast<Lookup>(found);
}

[[gnu::noinline]] void* look_up_cuda(Lookup next, void* library, const char* name, const void* caller) {
  void* const found = next(library, name);
  if (found == nullptr || is_cupti_or_ours(caller)) return found;
  return std::strncmp(name, "cupti", 5) == 0 ? yielding_cupti(name, found) : counting_driver_call(name, found);
}

}  // namespace

// What RTLD_NEXT and RTLD_DEFAULT find depends on who asks, so this must end in a jump: see CMakeLists.txt.
[[gnu::visibility("default")]] void* wrap_dlsym(void* library, const char* name) __asm__("dlsym");
void* wrap_dlsym(void* library, const char* name) {
  Lookup next = next_dlsym.load(std::memory_order_relaxed);
  if (next == nullptr) next = find_next_dlsym();
  if (library != RTLD_NEXT && library != RTLD_DEFAULT && channel != nullptr && name[0] == 'c' && name[1] == 'u')
    return look_up_cuda(next, library, name, __builtin_return_address(0));
  return next(library, name);
}

}  // namespace gapscope::interpose
