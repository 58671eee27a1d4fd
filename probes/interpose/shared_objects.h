// Names for what processes share, so that a wait in one can find who ended it in another (rec::SharedWakes).
#pragma once

#include <cstdint>

#include "probes/interpose/journal.h"

namespace gapscope::interpose {

// Says in `call` who did `key` last, if that was another thread and no earlier than `since`.
void credit(Call& call, uint64_t key, int64_t since);
void note_act(uint64_t key, int64_t time);

// The keys of one pipe or connection: that under which its writers are noted, and that of its readers. Both are 0 for
// any other descriptor. None of these functions changes errno.
struct StreamKeys {
  uint64_t written = 0;
  uint64_t read = 0;
};
StreamKeys keys_of_stream(int descriptor, int64_t now);
void forget_stream(int descriptor);
void note_socket_pair(const int* descriptors);

// epoll gives back only the word that a descriptor was registered with.
void note_epoll_word(uint64_t word, int descriptor);
int descriptor_of_epoll_word(uint64_t word);

// Of a semaphore, a lock or a futex in shared memory, which each process may map at another address.
uint64_t key_of_memory(uintptr_t address);
void note_named_semaphore(uintptr_t address, const char* name);

// The key under which the last thread to take this lock is noted.
constexpr uint64_t holder_key(uint64_t key) { return ~key; }
uint64_t key_of_file(int descriptor);

}  // namespace gapscope::interpose
