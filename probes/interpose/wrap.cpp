#include "probes/interpose/wrap.h"

#include <dlfcn.h>

#include <cerrno>
#include <cstring>
#include <string_view>

namespace gapscope::interpose {

void* Next::resolve() {
  const int saved = errno;
  void* function = dlsym(RTLD_NEXT, symbol_);
#ifdef __x86_64__
  // Before glibc 2.36, dlsym finds the old kind of condition variable. Only then do we ask by version, which would
  // pass over another interposer, such as ThreadSanitizer.
  const bool has_old_kind =
      std::string_view(symbol_).starts_with("pthread_cond_") && std::strstr(symbol_, "clock") == nullptr;
  if (has_old_kind && function == dlvsym(RTLD_NEXT, symbol_, "GLIBC_2.2.5")) {
    function = dlvsym(RTLD_NEXT, symbol_, "GLIBC_2.3.2");
  }
#endif
  if (function == nullptr) dlerror();
  function_.store(function, std::memory_order_relaxed);
  errno = saved;
  return function;
}

Word Next::missing() {
  errno = ENOSYS;
  return -1;
}

}  // namespace gapscope::interpose
