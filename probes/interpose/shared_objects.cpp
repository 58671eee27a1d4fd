#include "probes/interpose/shared_objects.h"

#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include <algorithm>
#include <cerrno>
#include <optional>

namespace gapscope::interpose {
namespace {

enum class Sort : uint64_t { kFile = 1, kPipe, kEvent, kSocketPair, kLocalSocket, kPorts, kMemory, kSemaphore };

constexpr uint64_t key_of(Sort sort, uint64_t number) { return static_cast<uint64_t>(sort) << 56 ^ number << 1; }

// Holds the newest value for each of a few keys. Only the whole word is atomic, so a value has its key's hash in it.
template <size_t Size>
class Memo {
 public:
  void put(uint64_t key, uint32_t value) { slots_[hash(key) % Size] = uint64_t{hash(key)} << 32 | value; }
  std::optional<uint32_t> get(uint64_t key) const {
    const uint64_t slot = slots_[hash(key) % Size];
    return slot >> 32 == hash(key) ? std::optional(static_cast<uint32_t>(slot)) : std::nullopt;
  }

 private:
  static uint32_t hash(uint64_t key) { return static_cast<uint32_t>((key + 1) * 0x9e3779b97f4a7c15 >> 32); }

  std::atomic<uint64_t> slots_[Size] = {};
};

constinit Memo<1024> epoll_words;
constinit Memo<1024> semaphore_names;

// A descriptor can be closed in ways that we do not see, so what it is open on is asked anew this often.
constexpr int64_t kStreamRemembered = 20 * rec::kMillisecond;
struct KnownStream {
  std::atomic<uint64_t> key;
  std::atomic<int64_t> until;
};
constinit KnownStream known_streams[2048];

uint64_t both(uint32_t a, uint32_t b) { return uint64_t{std::min(a, b)} << 24 ^ std::max(a, b); }

// The two ends of a connection have nothing in common but their ports, or the processes that made them.
uint64_t key_of_socket(int descriptor, uint64_t inode) {
  if (const auto pair = channel->wakes.last(key_of(Sort::kFile, inode)); pair.tid != 0)
    return key_of(Sort::kSocketPair, pair.time);
  sockaddr_in6 own{};
  sockaddr_in6 peer{};
  socklen_t size = sizeof own;
  if (getsockname(descriptor, reinterpret_cast<sockaddr*>(&own), &size) != 0) return 0;
  if (own.sin6_family == AF_UNIX) {
    ucred other{};
    size = sizeof other;
    return getsockopt(descriptor, SOL_SOCKET, SO_PEERCRED, &other, &size) == 0
               ? key_of(Sort::kLocalSocket, both(own_pid, other.pid))
               : 0;
  }
  size = sizeof peer;
  // The port lies at the same place in both versions of IP.
  return getpeername(descriptor, reinterpret_cast<sockaddr*>(&peer), &size) == 0
             ? key_of(Sort::kPorts, both(own.sin6_port, peer.sin6_port))
             : 0;
}

uint64_t find_stream_key(int descriptor) {
  struct stat status {};
  if (fstat(descriptor, &status) != 0) return 0;
  if (S_ISFIFO(status.st_mode)) return key_of(Sort::kPipe, status.st_ino);
  if (S_ISSOCK(status.st_mode)) return key_of_socket(descriptor, status.st_ino);
  // Every eventfd has the same inode, of no type.
  return (status.st_mode & S_IFMT) == 0 ? key_of(Sort::kEvent, uint64_t{own_pid} << 24 ^ descriptor) : 0;
}

class KeepErrno {
 public:
  ~KeepErrno() { errno = saved_; }

 private:
  int saved_ = errno;
};

}  // namespace

void credit(Call& call, uint64_t key, int64_t since) {
  if (key == 0) return;
  call.object = key;
  const auto act = channel->wakes.last(key);
  if (act.tid == 0 || act.tid == own_tid() || act.time < since) return;
  call.waker = act.tid;
  call.waker_pid = act.pid;
}

void note_act(uint64_t key, int64_t time) {
  if (key != 0) channel->wakes.note(key, {own_pid, own_tid(), time});
}

StreamKeys keys_of_stream(int descriptor, int64_t now) {
  if (descriptor < 0) return {};
  KnownStream unlisted{};
  KnownStream& known = descriptor < std::ssize(known_streams) ? known_streams[descriptor] : unlisted;
  if (now >= known.until.load(std::memory_order_acquire)) {
    const KeepErrno kept;
    known.key.store(find_stream_key(descriptor), std::memory_order_relaxed);
    known.until.store(now + kStreamRemembered, std::memory_order_release);
  }
  const uint64_t key = known.key.load(std::memory_order_relaxed);
  return {key, key != 0 ? key + 1 : 0};
}

void forget_stream(int descriptor) {
  if (descriptor >= 0 && descriptor < std::ssize(known_streams)) known_streams[descriptor].until = 0;
}

// Each end is entered under its inode, with the first one's in place of a time.
void note_socket_pair(const int* descriptors) {
  const KeepErrno kept;
  struct stat ends[2] = {};
  if (fstat(descriptors[0], &ends[0]) != 0 || fstat(descriptors[1], &ends[1]) != 0) return;
  for (const auto& end : ends) note_act(key_of(Sort::kFile, end.st_ino), static_cast<int64_t>(ends[0].st_ino));
}

void note_epoll_word(uint64_t word, int descriptor) { epoll_words.put(word, static_cast<uint32_t>(descriptor)); }

int descriptor_of_epoll_word(uint64_t word) { return static_cast<int>(epoll_words.get(word).value_or(-1)); }

// A named semaphore has a page to itself. Anything else is told by its place in its page, and by when it was used.
uint64_t key_of_memory(uintptr_t address) {
  constexpr uintptr_t kSmallestPage = 4096;
  const auto name = semaphore_names.get(address);
  return name ? key_of(Sort::kSemaphore, *name) : key_of(Sort::kMemory, address % kSmallestPage);
}

void note_named_semaphore(uintptr_t address, const char* name) {
  semaphore_names.put(address, static_cast<uint32_t>(std::hash<std::string_view>()(name)));
}

uint64_t key_of_file(int descriptor) {
  const KeepErrno kept;
  struct stat status {};
  return fstat(descriptor, &status) == 0 ? key_of(Sort::kFile, status.st_ino ^ status.st_dev << 32) : 0;
}

}  // namespace gapscope::interpose
