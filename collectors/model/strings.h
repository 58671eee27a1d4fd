#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <unordered_map>

namespace gapscope {

enum class StringId : uint32_t { kEmpty = 0 };

// Every distinct text of a trace, stored once. Not safe for concurrent interning.
class StringPool {
 public:
  StringPool() { intern(""); }
  StringPool(StringPool&&) = default;  // NOLINT(performance-noexcept-move-constructor): a deque's move allocates
  StringPool& operator=(StringPool&&) = default;

  StringId intern(std::string_view text) {
    if (const auto found = ids_.find(text); found != ids_.end()) return found->second;
    const auto id = static_cast<StringId>(texts_.size());
    ids_.emplace(texts_.emplace_back(text), id);
    return id;
  }

  const std::string& operator[](StringId id) const { return texts_[static_cast<size_t>(id)]; }
  size_t size() const { return texts_.size(); }

 private:
  std::deque<std::string> texts_;  // a deque, because the keys below point into it
  std::unordered_map<std::string_view, StringId> ids_;
};

}  // namespace gapscope
