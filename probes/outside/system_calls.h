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

// From the text of /proc/PID/task/TID/syscall. Nothing if the thread runs, or if the file could not be read.
std::optional<SystemCall> parse_system_call(std::string_view text);

// From the text of wchan, which needs no leave to trace the process. It has only a name and a kind.
std::optional<SystemCall> guess_system_call(std::string_view wait_channel);

// The file, pipe or socket that the call is about; empty if there is none.
std::string subject_of(uint32_t pid, const SystemCall& call);

}  // namespace gapscope::outside
