#pragma once

#include <cstddef>
#include <functional>

namespace gapscope {

// The CPUs that this process may use.
unsigned available_cpus();

// Runs task(0) to task(count - 1) on up to `jobs` threads. If tasks throw, the error of the lowest index is rethrown,
// so that the outcome does not depend on the number of threads.
void parallel_for(size_t count, unsigned jobs, const std::function<void(size_t)>& task);

// The same for a few different tasks.
inline void parallel_do(unsigned jobs, std::initializer_list<std::function<void()>> tasks) {
  parallel_for(tasks.size(), jobs, [&](size_t index) { tasks.begin()[index](); });
}

}  // namespace gapscope
