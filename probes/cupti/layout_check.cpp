#include "probes/cupti/layout_check.h"

#include <sys/mman.h>
#include <unistd.h>

namespace gapscope::cupti {
namespace {

constexpr uint64_t kDay = 86'400'000'000'000;
constexpr uint32_t kMostDevices = 1024;
constexpr int32_t kLargestBlock = 1024;

// Unfinished work has no times.
template <typename Activity>
bool has_sound_times(const CUpti_Activity& activity, uint64_t now) {
  const auto& timed = reinterpret_cast<const Activity&>(activity);
  const auto is_sound = [&](uint64_t time) { return time == 0 || time + kDay - now < 2 * kDay; };
  return is_sound(timed.start) && is_sound(timed.end);
}

template <typename Activity>
bool is_sound_work(const CUpti_Activity& activity, uint64_t now) {
  return has_sound_times<Activity>(activity, now) &&
         reinterpret_cast<const Activity&>(activity).deviceId < kMostDevices;
}

bool is_mapped(const char* address) {
  const auto page = static_cast<uintptr_t>(sysconf(_SC_PAGESIZE));
  unsigned char resident = 0;
  return mincore(const_cast<char*>(address - reinterpret_cast<uintptr_t>(address) % page), 1, &resident) == 0;
}

bool is_sound_kernel(const CUpti_ActivityKernel9& kernel) {
  return kernel.gridX > 0 && kernel.blockX > 0 && kernel.blockX <= kLargestBlock &&
         (kernel.name == nullptr || is_mapped(kernel.name));
}

}  // namespace

bool has_known_layout(const CUpti_Activity& activity, uint64_t now) {
  switch (activity.kind) {
    case CUPTI_ACTIVITY_KIND_RUNTIME:
    case CUPTI_ACTIVITY_KIND_DRIVER: return has_sound_times<CUpti_ActivityAPI>(activity, now);
    case CUPTI_ACTIVITY_KIND_OVERHEAD: return has_sound_times<CUpti_ActivityOverhead>(activity, now);
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL:
      return is_sound_work<CUpti_ActivityKernel9>(activity, now) &&
             is_sound_kernel(reinterpret_cast<const CUpti_ActivityKernel9&>(activity));
    case CUPTI_ACTIVITY_KIND_MEMCPY: return is_sound_work<CUpti_ActivityMemcpy5>(activity, now);
    case CUPTI_ACTIVITY_KIND_MEMCPY2: return is_sound_work<CUpti_ActivityMemcpyPtoP4>(activity, now);
    case CUPTI_ACTIVITY_KIND_MEMSET: return is_sound_work<CUpti_ActivityMemset4>(activity, now);
    case CUPTI_ACTIVITY_KIND_GRAPH_TRACE: return is_sound_work<CUpti_ActivityGraphTrace>(activity, now);
    default: return true;
  }
}

}  // namespace gapscope::cupti
