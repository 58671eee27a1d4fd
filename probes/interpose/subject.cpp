#include "probes/interpose/subject.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <cstring>
#include <span>

namespace gapscope::interpose {

namespace {

char kept_paths[1024][kLongestKeptPath];

void read_descriptor_path(int descriptor, std::span<char> path) {
  path[0] = '\0';
  if (descriptor < 0) return;
  const int saved = errno;
  // Programs close thousands of descriptors that are not open; this is the quick way to find that out.
  if (fcntl(descriptor, F_GETFD) >= 0) {
    char link[32] = "/proc/self/fd/";
    std::to_chars(link + std::strlen(link), link + sizeof link - 1, descriptor);
    path[std::max<ssize_t>(0, readlink(link, path.data(), path.size() - 1))] = '\0';
  }
  errno = saved;
}

}  // namespace

void keep_path(int descriptor, const char* path) {
  if (descriptor < 0 || descriptor >= std::ssize(kept_paths)) return;
  if (memccpy(kept_paths[descriptor], path, '\0', kLongestKeptPath) == nullptr) kept_paths[descriptor][0] = '\0';
}

void take_kept_path(int descriptor, char (&path)[kLongestKeptPath]) {
  const bool kept = descriptor >= 0 && descriptor < std::ssize(kept_paths) && kept_paths[descriptor][0] != '\0';
  if (!kept) return read_descriptor_path(descriptor, path);
  std::memcpy(path, kept_paths[descriptor], sizeof path);
  path[sizeof path - 1] = '\0';
}

std::string_view path_of(Subject subject, char (&buffer)[kLongestPath]) {
  if (subject.path == nullptr) {
    read_descriptor_path(subject.descriptor, buffer);
    return buffer;
  }
  const bool is_relative =
      subject.path[0] != '/' && subject.path[0] != '\0' && std::strstr(subject.path, ":[") == nullptr;
  if (!is_relative || subject.descriptor != AT_FDCWD) return subject.path;
  const size_t length = std::strlen(subject.path);
  const ssize_t folder = readlink("/proc/self/cwd", buffer, kLongestPath);
  if (folder <= 1 || folder + 1 + length > kLongestPath) return subject.path;
  buffer[folder] = '/';
  std::copy_n(subject.path, length, buffer + folder + 1);
  return {buffer, folder + 1 + length};
}

}  // namespace gapscope::interpose
