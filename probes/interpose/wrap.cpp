#include "probes/interpose/wrap.h"

#include <dlfcn.h>

#include <cerrno>
#include <cstring>

namespace gapscope::interpose {

void* Next::resolve() {
  const int saved = errno;
  void* function = nullptr;
#ifdef __x86_64__
  // Before glibc 2.36, dlsym finds the old kind of condition variable.
  if (std::strncmp(symbol_, "pthread_cond_", 13) == 0 && std::strstr(symbol_, "clock") == nullptr) {
    function = dlvsym(RTLD_NEXT, symbol_, "GLIBC_2.3.2");
  }
#endif
  if (function == nullptr) function = dlsym(RTLD_NEXT, symbol_);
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
