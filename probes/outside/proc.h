// What /proc says of another process. One that has ended reads as empty.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace gapscope::outside {

std::string task_file(uint32_t pid, uint32_t tid, const char* name);

// The numbers in a folder such as /proc/PID/task, sorted.
std::vector<uint32_t> numbers_in(const std::string& folder);
std::vector<uint32_t> threads_of(uint32_t pid);

// A stat file from the state on, which follows the name.
std::string_view from_state_on(std::string_view stat);

// What a stat file says of a process or a thread.
struct TaskStatus {
  char state = 0;  // 0 if it is gone
  uint32_t parent = 0;
  bool only_forked = false;  // it has run no program of its own
  uint32_t exit_status = 0;
};

TaskStatus status_of(uint32_t pid, uint32_t tid);

bool exists(uint32_t pid, uint32_t tid);

// The id that a thread has in its own pid namespace.
uint32_t innermost_id(uint32_t pid, uint32_t tid);

// Its real user id; -1 if it is gone.
int64_t owner_of(uint32_t pid);

// Whether this system lets us read its memory.
bool may_read(uint32_t pid);

// How long ago it started, in nanoseconds; never more than it truly is.
int64_t age_of(uint32_t pid);

// What a descriptor is open on, such as "/data/out.bin" or "pipe:[12]"; empty if that cannot be read.
std::string descriptor_path(uint32_t pid, int64_t descriptor);

struct Mapping {
  uint64_t start = 0;
  uint64_t end = 0;
  uint64_t offset = 0;
  bool executable = false;
  std::string path;
};

std::vector<Mapping> mappings_of(uint32_t pid);

// A path as the process sees it, which may be in a container.
std::string path_within(uint32_t pid, const std::string& path);

}  // namespace gapscope::outside
