// Which traces are this process's to analyse, when mpirun or srun has started many.
#pragma once

#include <cstddef>
#include <functional>

namespace gapscope {

struct TaskShare {
  size_t index = 0;
  size_t count = 1;

  bool includes(size_t trace) const { return trace % count == index; }
};

// From the launcher's variables; all traces if there is no launcher. `within_node`: among this node's tasks alone.
// Throws UserError if the variables contradict each other.
TaskShare share_of_this_task(bool within_node, const std::function<const char*(const char*)>& variable);

}  // namespace gapscope
