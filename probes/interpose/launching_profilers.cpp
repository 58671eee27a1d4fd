// ncu refuses to start beside another injection. nsys hooks even our look-up of libc's functions, and its hooks call
// them by name, so that in its program the two of us would call each other without end.
#include "probes/interpose/launching_profilers.h"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <string_view>

#include "probes/channel/pen.h"

namespace gapscope::interpose {
namespace {

constexpr std::string_view kProfilers[] = {"nsys", "ncu"};

// In place, so that it holds for a program that kept main's third argument too.
void drop_our_libraries(const char* variable) {
  char* const list = std::getenv(variable);
  if (list == nullptr) return;
  char* kept = list;
  for (std::string_view rest = list; !rest.empty();) {
    const std::string_view entry(rest.data(), std::min(rest.find_first_of(": "), rest.size()));
    rest.remove_prefix(std::min(entry.size() + 1, rest.size()));
    if (entry.empty() || entry.find("/libgapscope_") != entry.npos) continue;
    if (kept != list) *kept++ = ':';
    kept = static_cast<char*>(std::memmove(kept, entry.data(), entry.size())) + entry.size();
  }
  *kept = '\0';
  if (kept == list) unsetenv(variable);
}

}  // namespace

void spare_profiled_programs(rec::Channel* attached) {
  if (std::ranges::find(kProfilers, program_invocation_short_name) == std::end(kProfilers)) return;
  for (const char* variable : {"LD_PRELOAD", "CUDA_INJECTION64_PATH", "NVTX_INJECTION64_PATH"}) {
    drop_our_libraries(variable);
  }
  if (attached == nullptr) return;
  rec::write_note(*attached, "What nsys or ncu starts is left to that profiler: only its scheduling is recorded.");
}

}  // namespace gapscope::interpose
