#pragma once

#include <array>
#include <unordered_map>

#include "probes/python/objects.h"

namespace gapscope::python {

// A frame as it stands in the process.
struct RawFrame {
  Address code = 0;
  uint64_t instruction = 0;  // an address from 3.11 on, and before that an index
  int32_t bytecode_copy = 0;

  bool operator==(const RawFrame&) const = default;
};

struct Line {
  std::string function;
  std::string file;
  uint32_t line = 0;      // 0 between two lines
  bool forwards = false;  // the function takes *args and **kwargs, as a decorator's wrapper does

  auto operator<=>(const Line&) const = default;  // NOLINT(modernize-use-nullptr): clang-tidy 14 misreads <=>
};

// Gives each distinct line a number of the caller's choosing, or 0 if it can take no more.
using NumberLine = std::function<uint32_t(const Line&)>;

// What a frame's code object says about it.
struct Place {
  uint32_t number = 0;  // 0 for a frame that has not begun to run, which Python leaves out too
  bool is_coroutine = false;
  bool is_event_loop = false;  // the code is asyncio's or uvloop's own
  bool starts_thread = false;  // it is Thread._bootstrap, whose `self` has the thread's name
  bool joins = false;          // it waits for the end of the thread that is its `self`
  bool enters = false;         // it is an __enter__
  bool in_threading = false;   // the module, whose own locks stand for conditions and for the ends of threads
};

// The code objects of one process, each read once.
class Codes {
 public:
  Codes(Objects& objects, NumberLine number) : objects_(objects), number_(std::move(number)) {}

  // One for each frame, or nothing if any of them is no frame after all.
  std::optional<std::vector<Place>> places_of(std::span<const RawFrame> frames);

 private:
  // Another code object that comes to lie at the same address differs in these.
  using Identity = std::array<uint64_t, 4>;
  struct Code {
    Identity identity{};
    Line line;
    std::string table;
    int first_line = 0;
    uint64_t first_traceable = 0;
    Place traits;
    std::unordered_map<uint64_t, uint32_t> numbers;  // by offset
  };

  Code* code_from(Address address, std::string_view head);
  std::optional<uint64_t> offset_of(const RawFrame& frame, std::string_view head) const;

  Objects& objects_;
  NumberLine number_;
  std::unordered_map<Address, Code> known_;
};

}  // namespace gapscope::python
