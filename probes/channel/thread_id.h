#pragma once

#include <sys/syscall.h>
#include <unistd.h>

namespace gapscope::rec {

// glibc has no gettid before 2.30.
inline pid_t thread_id() { return static_cast<pid_t>(syscall(SYS_gettid)); }

}  // namespace gapscope::rec
