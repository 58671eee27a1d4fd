#pragma once

#include <map>

#include "probes/python/layout.h"
#include "probes/python/memory.h"

namespace gapscope::python {

// Reads the few kinds of Python object that a stack needs. Each checks the object's type and size first, and gives
// nothing if they do not hang together.
class Objects {
 public:
  Objects(ReadMemory memory, Layout of_interpreter)
      : read(std::move(memory)), layout(std::move(of_interpreter)), at(layout.at) {}
  Objects(const Objects&) = delete;

  bool is_type(Address type, std::string_view name);
  bool is_a(Address object, std::string_view name) { return is_type(read_pointer(read, object + at.type), name); }

  std::optional<std::string> text(Address object);  // as UTF-8
  std::optional<std::string> bytes(Address object);

  // One of the instance's own attributes, or 0.
  Address attribute(Address object, std::string_view name);

  // From 3.14 on, the low bits of a reference in a frame are flags.
  static Address untagged(Address reference) { return reference & ~Address{3}; }

  const ReadMemory read;
  const Layout layout;
  const Offsets& at;

 private:
  Address value_in(Address keys, Address values, std::string_view name);

  std::map<std::string_view, Address> types_;
};

}  // namespace gapscope::python
