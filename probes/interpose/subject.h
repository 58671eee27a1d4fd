#pragma once

#include <string_view>

namespace gapscope::interpose {

// The file that a call acted on: a descriptor, or a path, which may be relative.
struct Subject {
  int descriptor = -1;
  const char* path = nullptr;
};

constexpr size_t kLongestPath = 1024;

// What /proc/self/fd says of the descriptor; empty if it is not open. Leaves errno as it was.
void read_descriptor_path(int descriptor, char (&path)[kLongestPath]);

// Absolute where that can be known. The result may lie in `buffer`.
std::string_view path_of(Subject subject, char (&buffer)[kLongestPath]);

}  // namespace gapscope::interpose
