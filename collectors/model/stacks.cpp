#include "collectors/model/stacks.h"

#include <algorithm>

namespace gapscope {

StackId StackPool::intern(std::span<const Frame> frames) {
  if (frames.empty()) return StackId::kNone;
  const size_t hash =
      std::hash<std::string_view>{}({reinterpret_cast<const char*>(frames.data()), frames.size_bytes()});
  for (auto [known, last] = by_hash_.equal_range(hash); known != last; ++known) {
    const auto candidate = (*this)[known->second];
    if (std::equal(candidate.begin(), candidate.end(), frames.begin(), frames.end())) return known->second;
  }
  const auto id = static_cast<StackId>(size());
  frames_.insert(frames_.end(), frames.begin(), frames.end());
  offsets_.push_back(frames_.size());
  by_hash_.emplace(hash, id);
  return id;
}

}  // namespace gapscope
