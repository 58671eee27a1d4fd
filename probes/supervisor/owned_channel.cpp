#include "probes/supervisor/owned_channel.h"

#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <cstring>
#include <system_error>

namespace gapscope::supervisor {

using rec::Channel;

// A memfd, because it leaves nothing behind and a full /dev/shm cannot turn a write into SIGBUS.
OwnedChannel::OwnedChannel() : memory_(memfd_create(rec::kChannelName, MFD_CLOEXEC)) {
  const auto fail = [](int error) { throw std::system_error(error, std::generic_category(), "no shared memory"); };
  // Past this limit, ftruncate would raise SIGXFSZ.
  if (rlimit limit{}; getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < sizeof(Channel)) fail(EFBIG);
  if (!memory_ || ftruncate(memory_.get(), sizeof(Channel)) != 0) fail(errno);
  void* memory = mmap(nullptr, sizeof(Channel), PROT_READ | PROT_WRITE, MAP_SHARED, memory_.get(), 0);
  if (memory == MAP_FAILED) fail(errno);
  // The first chunks serve nearly all writes; the program's threads should find their pages ready.
  std::memset(memory, 0, offsetof(Channel, bytes) + 128 * Channel::kChunkBytes);
  channel_ = static_cast<Channel*>(memory);
  channel_->supervisor = static_cast<uint32_t>(getpid());
  if (cpu_set_t job; sched_getaffinity(0, sizeof job, &job) == 0) channel_->launch_cpus.fit_to(job);
}

OwnedChannel::~OwnedChannel() { munmap(channel_, sizeof(Channel)); }

std::string OwnedChannel::path() const { return fmt::format("/proc/{}/fd/{}", getpid(), memory_.get()); }

}  // namespace gapscope::supervisor
