#include "probes/runtimes/hooks.h"

#include <cerrno>

#include "probes/runtimes/runtimes.h"

namespace gapscope::runtimes {
namespace {

// Runs an attempt until one succeeds, on one thread at a time.
class Attempts {
 public:
  void make(bool (*attempt)(rec::Channel&, const LoadedObject&), rec::Channel& channel, const void* caller) {
    if (taken_.load(std::memory_order_relaxed) || taken_.exchange(true)) return;
    const int saved = errno;
    const auto object = LoadedObject::holding(caller);
    const bool done = (object && attempt(channel, *object)) || ++made_ == kMost;
    errno = saved;
    taken_ = done;
  }

 private:
  static constexpr int kMost = 2000;  // a program may just be copying such files
  std::atomic<bool> taken_ = false;
  int made_ = 0;
};

rec::Channel* hooks_channel = nullptr;
constinit Attempts cpython_attempts;
constinit Attempts jvm_attempts;
std::atomic<bool> jvm_starting = false;

}  // namespace

void report_to(rec::Channel& channel) { hooks_channel = &channel; }

void stop_reporting() { silenced = true; }

void file_opened(const char* path, const void* caller) {
  if (hooks_channel == nullptr || silenced || hooks_channel->over.load(std::memory_order_relaxed)) return;
  const std::string_view name = path;
  if (name.ends_with(".pyc") || name.ends_with(".py")) {
    cpython_attempts.make(hook_cpython, *hooks_channel, caller);
  } else if (name.ends_with("/lib/modules") || name.ends_with("/rt.jar")) {
    jvm_starting = true;  // those hold its class library, from Java 9 on and before
  } else if (jvm_starting.load(std::memory_order_relaxed)) {
    jvm_attempts.make(hook_jvm, *hooks_channel, caller);
  }
}

}  // namespace gapscope::runtimes
