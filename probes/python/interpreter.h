#pragma once

#include <map>
#include <memory>
#include <stdexcept>

#include "probes/python/stack_reader.h"

namespace gapscope::python {

// Its message says why, as in "CPython 3.8 is too old".
struct UnknownInterpreter : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Where a symbol of the interpreter's binary lies in the process; 0 if it has none of that name.
using FindSymbol = std::function<Address(const char* name)>;

// The one symbol that marks a binary as CPython.
constexpr const char* kRuntimeSymbol = "_PyRuntime";

// A CPython in another process. Nothing here writes to that process or stops it.
class Interpreter {
 public:
  struct Gil {
    Address start = 0;  // a thread that waits for it waits on a futex in here
    Address end = 0;
    Address holder = 0;  // a thread's state; 0 while it is free
  };

  // Null while it has not started yet. Throws UnknownInterpreter.
  static std::unique_ptr<Interpreter> attach(ReadMemory read, const FindSymbol& find, NumberLine number);

  Interpreter(ReadMemory read, Layout layout, Address runtime, NumberLine number)
      : objects_(std::move(read), std::move(layout)), codes_(objects_, std::move(number)), runtime_(runtime) {}

  // By the address of its state. Those that were there before keep what they have learnt.
  std::map<Address, StackReader>& threads() { return threads_; }
  void list_threads();
  // Cheap enough to ask before each look.
  bool has_new_thread() const;

  // One of these is the kernel's id for the thread, as its own process sees it. The likeliest is first.
  std::array<uint32_t, 3> possible_ids(const StackReader& thread) const;

  Gil gil() const;
  bool is_collecting() const;
  Objects& objects() { return objects_; }

 private:
  Objects objects_;
  Codes codes_;
  Address runtime_;
  Address main_interpreter_ = 0;
  Address newest_thread_ = 0;
  std::map<Address, StackReader> threads_;
};

}  // namespace gapscope::python
