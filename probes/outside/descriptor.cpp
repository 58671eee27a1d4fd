#include "probes/outside/descriptor.h"

#include <sys/resource.h>
#include <sys/socket.h>

#include <system_error>

namespace gapscope::outside {

void allow_many_descriptors() {
  if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);
  }
}

std::pair<Descriptor, Descriptor> make_link() {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
    throw std::system_error(errno, std::generic_category());
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

}  // namespace gapscope::outside
