#pragma once

#include <string_view>

namespace gapscope::interpose {

// The file that a call acted on: a descriptor, or a path, which may be relative.
struct Subject {
  int descriptor = -1;
  const char* path = nullptr;
};

constexpr size_t kLongestPath = 1024;

// A descriptor's path is gone once it is closed, and nobody knows before whether closing will be slow. Asking the
// kernel each time would cost as much as the call, so the path is kept from when it was opened.
constexpr size_t kLongestKeptPath = 256;
void keep_path(int descriptor, const char* path);
// Empty if the descriptor is not open. Leaves errno as it was.
void take_kept_path(int descriptor, char (&path)[kLongestKeptPath]);

// Absolute where that can be known. The result may lie in `buffer`.
std::string_view path_of(Subject subject, char (&buffer)[kLongestPath]);

}  // namespace gapscope::interpose
