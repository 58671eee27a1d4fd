#include "probes/outside/process_tree.h"

#include <unistd.h>

#include <algorithm>
#include <iterator>

#include "probes/outside/proc.h"

namespace gapscope::outside {

std::vector<uint32_t> ProcessTree::update() {
  std::vector<uint32_t> now = numbers_in("/proc");
  std::erase_if(members_, [&](const auto& member) { return !std::ranges::binary_search(now, member.first); });
  std::multimap<uint32_t, uint32_t> by_parent;
  std::vector<uint32_t> joined;
  for (const uint32_t pid : now) {
    if (std::ranges::binary_search(listed_, pid) || pid == static_cast<uint32_t>(getpid())) continue;
    const uint32_t parent = status_of(pid, pid).parent;
    if (members_.contains(parent) || std::ranges::count(roots_, pid) > 0) {
      members_[pid] = parent;
      joined.push_back(pid);
    } else {
      by_parent.emplace(parent, pid);
    }
  }
  // Numbers come round again, so a child's may be lower than its parent's.
  for (size_t i = 0; i < joined.size(); ++i) {
    while (const auto child = by_parent.extract(joined[i])) {
      members_[child.mapped()] = child.key();
      joined.push_back(child.mapped());
    }
  }
  listed_ = std::move(now);
  return joined;
}

}  // namespace gapscope::outside
