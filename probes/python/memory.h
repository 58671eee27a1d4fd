#pragma once

#include <sys/types.h>

#include <cstdint>
#include <cstring>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace gapscope::python {

using Address = uint64_t;

struct Piece {
  Address address = 0;
  std::span<char> into;
};

// Copies pieces of the observed process's memory, as nearly at one moment as it can. Returns how many it copied whole,
// counting from the first. What they hold is not to be trusted: the process runs on meanwhile.
using ReadMemory = std::function<size_t(std::span<const Piece>)>;

// Of another process, which it neither stops nor changes.
ReadMemory memory_of_process(pid_t pid);

template <typename Value>
std::optional<Value> read_value(const ReadMemory& read, Address address) {
  Value value{};
  const Piece piece{address, {reinterpret_cast<char*>(&value), sizeof value}};
  return read({&piece, 1}) == 1 ? std::optional(value) : std::nullopt;
}

// 0 if it cannot be read.
inline Address read_pointer(const ReadMemory& read, Address address) {
  return read_value<Address>(read, address).value_or(0);
}

std::optional<std::string> read_bytes(const ReadMemory& read, Address address, size_t size);

// A string of C, cut at `longest`.
std::string read_text(const ReadMemory& read, Address address, size_t longest);

// A field of a structure that was copied. 0 if it lies outside the copy.
template <typename Value>
Value field_of(std::string_view copy, size_t offset) {
  Value value{};
  if (offset <= copy.size() && sizeof value <= copy.size() - offset)
    std::memcpy(&value, copy.data() + offset, sizeof value);
  return value;
}

// The memory that one thread's stack is made of. A stack mostly lies where it lay a moment ago, so all that the last
// walk used is copied in one call, and the walk sees little change under its feet.
class Snapshot {
 public:
  void renew(const ReadMemory& read);

  // Valid until the next call. Empty if it cannot be read.
  std::string_view get(const ReadMemory& read, Address address, size_t size);

 private:
  struct Part {
    Address address = 0;
    size_t size = 0;
    size_t place = 0;  // in `bytes_`
  };

  std::vector<Part> parts_;
  std::vector<Part> used_;
  std::string bytes_;
  size_t last_hit_ = 0;
};

}  // namespace gapscope::python
