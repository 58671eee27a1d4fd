// Feeds each input to the trace reader and to the events reader. Only a FileError may come out.
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>

#include "collectors/events/events.h"
#include "collectors/kineto/kineto.h"
#include "collectors/support/error.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const int kDescriptor = memfd_create("input", 0);
  static const std::string kFile = "/proc/self/fd/" + std::to_string(kDescriptor);
  if (ftruncate(kDescriptor, 0) != 0 || pwrite(kDescriptor, data, size, 0) < 0) std::abort();
  gapscope::Trace trace;
  try {
    trace = gapscope::load_kineto_trace(kFile, {});
  } catch (const gapscope::FileError&) {
    trace.epoch = 1'740'830'400 * gapscope::kSecond;
    trace.devices.push_back({.work = {{{0, gapscope::kSecond}}}});
  }
  try {
    gapscope::add_logged_events(kFile, {"file_io", "gc_pause"}, trace);
  } catch (const gapscope::FileError&) {
    return 0;
  }
  return 0;
}
