#include "probes/channel/channel.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>

namespace gapscope::rec {

Channel* map_channel(const char* path) {
  // A process may outlive the supervisor, whose pid then names somebody else's files.
  char target[64] = {};
  if (readlink(path, target, sizeof target - 1) < 0 || std::strncmp(target, "/memfd:", 7) != 0) return nullptr;
  if (std::strstr(target, kChannelName) == nullptr) return nullptr;
  const int descriptor = open(path, O_RDWR | O_CLOEXEC);
  if (descriptor < 0) return nullptr;
  void* memory = mmap(nullptr, sizeof(Channel), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
  close(descriptor);
  if (memory == MAP_FAILED) return nullptr;
  madvise(memory, sizeof(Channel), MADV_DONTDUMP);
  return static_cast<Channel*>(memory);
}

Channel* attach_channel() {
  const int saved = errno;
  const char* path = std::getenv(kChannelVariable);
  Channel* channel = path != nullptr ? map_channel(path) : nullptr;
  errno = saved;
  return channel;
}

void keep_off_launch_cpus(const Channel& channel) {
  cpu_set_t cpus;
  if (sched_getaffinity(static_cast<pid_t>(channel.supervisor), sizeof cpus, &cpus) != 0) return;
  if (channel.launch_cpus.remove_from(cpus)) sched_setaffinity(0, sizeof cpus, &cpus);
}

}  // namespace gapscope::rec
