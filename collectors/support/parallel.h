#pragma once

#include <cstddef>
#include <functional>
#include <vector>

namespace gapscope {

// The CPUs that this process may use.
unsigned available_cpus();

// Runs task(0) to task(count - 1) on up to `jobs` threads. If tasks throw, the error of the lowest index is rethrown,
// so that the outcome does not depend on the number of threads.
void parallel_for(size_t count, unsigned jobs, const std::function<void(size_t)>& task);

// Runs prepare(index, worker) side by side, and take(index, worker) after each on the same thread, one at a time and in
// order of index. `worker` is below `jobs`, and picks the buffer that carries the result from one to the other.
using WorkerTask = std::function<void(size_t index, size_t worker)>;
void parallel_in_order(size_t count, unsigned jobs, const WorkerTask& prepare, const WorkerTask& take);

// parallel_for, for a few different tasks.
inline void parallel_do(unsigned jobs, const std::vector<std::function<void()>>& tasks) {
  parallel_for(tasks.size(), jobs, [&](size_t index) { tasks[index](); });
}

}  // namespace gapscope
