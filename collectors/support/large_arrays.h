#pragma once

#include <sys/mman.h>

#include <cstdint>
#include <vector>

namespace gapscope {

// reserve(), on huge pages where the system offers them. Otherwise a quarter of a long trace's time goes to page
// faults. Only the part that is used becomes resident.
template <typename T>
void reserve_large(std::vector<T>& array, size_t count) {
  constexpr uintptr_t kHugePage = 2 << 20;
  if (count <= array.capacity()) return;
  std::vector<T> larger;
  larger.reserve(count);
  if (count * sizeof(T) >= 4 * kHugePage) {
    const auto start = reinterpret_cast<uintptr_t>(larger.data());
    const uintptr_t first = (start + kHugePage - 1) / kHugePage * kHugePage;
    madvise(reinterpret_cast<void*>(first), (start + count * sizeof(T) - first) / kHugePage * kHugePage, MADV_HUGEPAGE);
  }
  larger.assign(array.begin(), array.end());
  array.swap(larger);
}

}  // namespace gapscope
