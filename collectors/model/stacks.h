// The one kind of stack. A frame may be of any language, and a stack is its innermost frame on top of its callers'
// stack, so the thousands that a deep Python program has share nearly all their memory.
#pragma once

#include <cstdint>
#include <iterator>
#include <span>
#include <unordered_map>
#include <vector>

#include "collectors/model/strings.h"

namespace gapscope {

enum class FrameId : uint32_t { kNone = 0 };
enum class StackId : uint32_t { kNone = 0 };

enum class Language : uint8_t { kNative, kPython, kJava, kDotNet };

struct Frame {
  StringId symbol{};  // the function, demangled; empty if unresolved
  StringId module{};  // the binary's path or name
  StringId file{};    // of the source, where known
  uint32_t line = 0;
  Language language = Language::kNative;
  bool forwards = false;      // the function takes any arguments, as a decorator's wrapper does
  bool in_open_loop = false;  // the innermost loop around the line is a `while` that has no deadline
  StringId source{};          // the text of the line, where it was recorded

  bool operator==(const Frame&) const = default;
};

// Every distinct frame and stack of a trace. A stack's callers have a lower id. Not safe for concurrent interning.
class StackPool {
 public:
  // The frames of one stack, innermost first.
  class Frames {
   public:
    using value_type = Frame;
    using difference_type = std::ptrdiff_t;

    Frames() = default;
    Frames(const StackPool& pool, StackId id) : pool_(&pool), id_(id) {}

    bool empty() const { return id_ == StackId::kNone; }
    size_t size() const { return pool_->node(id_).depth; }
    const Frame& front() const { return (*pool_)[pool_->innermost(id_)]; }

    // It is its own iterator.
    Frames begin() const { return *this; }
    std::default_sentinel_t end() const { return {}; }
    const Frame& operator*() const { return front(); }
    Frames& operator++() { return *this = {*pool_, pool_->callers(id_)}; }
    void operator++(int) { ++*this; }
    bool operator==(std::default_sentinel_t /*end*/) const { return empty(); }

   private:
    const StackPool* pool_ = nullptr;
    StackId id_{};
  };

  FrameId intern(const Frame& frame);
  StackId push(FrameId frame, StackId callers);
  StackId intern(std::span<const Frame> innermost_first, StackId callers = StackId::kNone);

  const Frame& operator[](FrameId id) const { return frames_[static_cast<size_t>(id)]; }
  Frames operator[](StackId id) const { return {*this, id}; }
  FrameId innermost(StackId id) const { return node(id).frame; }
  StackId callers(StackId id) const { return node(id).callers; }

  size_t frame_count() const { return frames_.size(); }
  size_t size() const { return nodes_.size(); }

 private:
  struct Node {
    FrameId frame{};
    StackId callers{};
    uint32_t depth = 0;
  };
  struct FrameHash {
    size_t operator()(const Frame& frame) const;
  };

  const Node& node(StackId id) const { return nodes_[static_cast<size_t>(id)]; }

  std::vector<Frame> frames_{1};
  std::vector<Node> nodes_{1};
  std::unordered_map<Frame, FrameId, FrameHash> frame_ids_;
  std::unordered_map<uint64_t, StackId> stack_ids_;  // by frame and callers
};

}  // namespace gapscope
