#include "probes/cupti/tuning.h"

#include <bit>
#include <utility>

namespace gapscope::cupti {
namespace {

static_assert(std::endian::native == std::endian::little);

// The launch that fills a device buffer clears the next one: at the default size that takes 0.3 to 0.6 ms, once in
// 100,000 launches. We take the same memory in more pieces.
constexpr size_t kPieces = 40;

}  // namespace

void Tuning::apply(const Library& library) {
  const auto change = [&](CUpti_ActivityAttribute which, size_t size, auto wanted) {
    Attribute found{which, size, 0};
    if (library.cuptiActivityGetAttribute(which, &found.size, &found.value) != CUPTI_SUCCESS) return;
    size_t value = wanted(found.value);
    if (library.cuptiActivitySetAttribute(which, &size, &value) == CUPTI_SUCCESS) found_.push_back(found);
  };
  const auto more = [](size_t count) { return count * kPieces; };
  change(CUPTI_ACTIVITY_ATTR_ZEROED_OUT_ACTIVITY_BUFFER, sizeof(uint8_t), [](size_t) { return 1; });
  // Otherwise the times stay on the device, and launches wait while CUPTI fetches those of each full buffer.
  change(CUPTI_ACTIVITY_ATTR_MEM_ALLOCATION_TYPE_HOST_PINNED, sizeof(uint8_t), [](size_t) { return 1; });
  // These drop the records of a graph whose nodes do not fit one piece.
  if (library.times_graphs_by_node() && library.version < kCuda126) return;
  change(CUPTI_ACTIVITY_ATTR_DEVICE_BUFFER_SIZE, sizeof(size_t), [](size_t bytes) { return bytes / kPieces; });
  change(CUPTI_ACTIVITY_ATTR_DEVICE_BUFFER_POOL_LIMIT, sizeof(size_t), more);
  change(CUPTI_ACTIVITY_ATTR_DEVICE_BUFFER_PRE_ALLOCATE_VALUE, sizeof(size_t), more);
}

void Tuning::undo(const Library& library) {
  for (Attribute& found : std::exchange(found_, {})) {
    library.cuptiActivitySetAttribute(found.which, &found.size, &found.value);
  }
}

}  // namespace gapscope::cupti
