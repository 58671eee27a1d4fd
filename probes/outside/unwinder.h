#pragma once

#include <memory>
#include <vector>

#include "probes/outside/stack_copy.h"

struct Dwfl;

namespace gapscope::outside {

// Follows copies of one process's stacks by the unwind tables of its binaries.
class Unwinder {
 public:
  explicit Unwinder(uint32_t pid) : pid_(pid) {}
  Unwinder(const Unwinder&) = delete;

  // Innermost first. A caller's address lies inside its call.
  std::vector<uint64_t> unwind(const StackCopy& copy);

 private:
  void load_modules();

  uint32_t pid_;
  std::unique_ptr<Dwfl, void (*)(Dwfl*)> modules_{nullptr, nullptr};
  int64_t next_loading_ = 0;
  const StackCopy* copy_ = nullptr;
};

}  // namespace gapscope::outside
