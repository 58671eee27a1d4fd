#pragma once

#include <cstdint>
#include <map>
#include <vector>

namespace gapscope::outside {

// Some processes and all that descend from them.
class ProcessTree {
 public:
  explicit ProcessTree(std::vector<uint32_t> roots) : roots_(std::move(roots)) {}

  // Returns those that have joined since the last call.
  std::vector<uint32_t> update();

  // Each with its parent.
  const std::map<uint32_t, uint32_t>& members() const { return members_; }

 private:
  std::vector<uint32_t> roots_;
  std::vector<uint32_t> listed_;  // all of the machine's, sorted
  std::map<uint32_t, uint32_t> members_;
};

}  // namespace gapscope::outside
