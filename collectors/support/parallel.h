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

// Runs prepare(index) side by side, and take(index) after each, one at a time and in order of index. At most `ahead`
// are between the two, so index % ahead can pick the buffer that carries the result. Errors are as above.
void parallel_in_order(size_t count, unsigned jobs, size_t ahead, const std::function<void(size_t)>& prepare,
                       const std::function<void(size_t)>& take);

// parallel_for, for a few different tasks.
inline void parallel_do(unsigned jobs, const std::vector<std::function<void()>>& tasks) {
  parallel_for(tasks.size(), jobs, [&](size_t index) { tasks[index](); });
}

}  // namespace gapscope
