#include "collectors/model/stacks.h"

namespace gapscope {
namespace {

constexpr uint64_t side_by_side(auto high, auto low) {
  return static_cast<uint64_t>(high) << 32 | static_cast<uint64_t>(low);
}

}  // namespace

size_t StackPool::FrameHash::operator()(const Frame& frame) const {
  constexpr uint64_t kMixer = 0x9e3779b97f4a7c15;
  return side_by_side(frame.symbol, frame.module) * kMixer + side_by_side(frame.file, frame.line);
}

FrameId StackPool::intern(const Frame& frame) {
  const auto [entry, added] = frame_ids_.try_emplace(frame, static_cast<FrameId>(frames_.size()));
  if (added) frames_.push_back(frame);
  return entry->second;
}

StackId StackPool::push(FrameId frame, StackId callers) {
  const auto [entry, added] = stack_ids_.try_emplace(side_by_side(frame, callers), static_cast<StackId>(size()));
  if (added) nodes_.push_back({frame, callers, node(callers).depth + 1});
  return entry->second;
}

StackId StackPool::intern(std::span<const Frame> innermost_first, StackId callers) {
  for (size_t i = innermost_first.size(); i-- > 0;) callers = push(intern(innermost_first[i]), callers);
  return callers;
}

}  // namespace gapscope
