#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace gapscope::outside {

// Where a thread that is off the CPU of its own accord stands in the kernel.
struct SystemCall {
  enum class Kind : uint8_t {
    kOther,
    kOnDescriptor,  // its first argument is one
    kOnPath,        // its first argument is one
    kAtPath,        // its second
    kFutex,
    kPoll,
    kSleep,
    kChildWait,
  };

  int64_t number = -1;  // negative in a page fault
  std::string_view name;
  Kind kind = Kind::kOther;
  std::array<uint64_t, 6> arguments{};
  uint64_t stack_pointer = 0;
  uint64_t program_counter = 0;

  // Whether the kernel takes it up again unnoticed if the thread is stopped in it.
  bool restarts() const;
};

// `text` is that of /proc/PID/task/TID/syscall. Nothing if the thread runs. Without leave to trace the process that
// text is empty, and then only a name is found.
std::optional<SystemCall> system_call_of(uint32_t pid, uint32_t tid, std::string_view text);

// The file, pipe or socket that the call is about; empty if there is none.
std::string subject_of(uint32_t pid, const SystemCall& call);

}  // namespace gapscope::outside
