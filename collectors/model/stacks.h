#pragma once

#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include "collectors/model/strings.h"

namespace gapscope {

enum class StackId : uint32_t { kNone = 0 };

struct Frame {
  StringId symbol{};    // demangled; empty if unresolved
  StringId module{};    // the binary's path or name
  StringId location{};  // "file:line", where known

  bool operator==(const Frame&) const = default;
};

// Every distinct call stack of a trace, innermost frame first. Not safe for concurrent interning.
class StackPool {
 public:
  StackId intern(std::span<const Frame> frames);

  std::span<const Frame> operator[](StackId id) const {
    const auto index = static_cast<size_t>(id);
    return {frames_.data() + offsets_[index], frames_.data() + offsets_[index + 1]};
  }

  size_t size() const { return offsets_.size() - 1; }

 private:
  std::vector<Frame> frames_;
  std::vector<size_t> offsets_{0, 0};
  std::unordered_multimap<size_t, StackId> by_hash_;
};

}  // namespace gapscope
