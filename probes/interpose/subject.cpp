#include "probes/interpose/subject.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstring>

namespace gapscope::interpose {

void read_descriptor_path(int descriptor, char (&path)[kLongestPath]) {
  path[0] = '\0';
  if (descriptor < 0) return;
  const int saved = errno;
  // Programs close thousands of descriptors that are not open; this is the quick way to find that out.
  if (fcntl(descriptor, F_GETFD) >= 0) {
    char link[32] = "/proc/self/fd/";
    std::to_chars(link + std::strlen(link), link + sizeof link - 1, descriptor);
    path[std::max<ssize_t>(0, readlink(link, path, kLongestPath - 1))] = '\0';
  }
  errno = saved;
}

std::string_view path_of(Subject subject, char (&buffer)[kLongestPath]) {
  if (subject.path == nullptr) {
    read_descriptor_path(subject.descriptor, buffer);
    return buffer;
  }
  if (subject.path[0] == '/' || subject.descriptor != AT_FDCWD) return subject.path;
  const size_t length = std::strlen(subject.path);
  const ssize_t folder = readlink("/proc/self/cwd", buffer, kLongestPath);
  if (folder <= 1 || folder + 1 + length > kLongestPath) return subject.path;
  buffer[folder] = '/';
  std::copy_n(subject.path, length, buffer + folder + 1);
  return {buffer, folder + 1 + length};
}

}  // namespace gapscope::interpose
