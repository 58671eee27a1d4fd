#pragma once

#include <utility>
#include <vector>

namespace gapscope::python {

constexpr int kAbsent = -1;

// Where the fields that we read lie in CPython's structures, in bytes. scripts/python-layouts names each in C.
struct Offsets {
  // The runtime, an interpreter and its lock.
  int interpreters = kAbsent;
  int gil_in_runtime = kAbsent;
  int next_interpreter = kAbsent;
  int threads = kAbsent;
  int gil_pointer = kAbsent;
  int gil_holder = kAbsent;
  int gil_locked = kAbsent;
  int gil_size = kAbsent;
  int collector = kAbsent;
  int collecting = kAbsent;  // within that
  // A thread's state.
  int next_thread = kAbsent;
  int thread_interpreter = kAbsent;
  int pthread = kAbsent;
  int top_frame = kAbsent;
  int frame_in_cframe = kAbsent;  // where `top_frame` leads to a structure on the C stack first
  // A frame.
  int caller = kAbsent;
  int code = kAbsent;
  int instruction = kAbsent;
  int owner = kAbsent;
  int locals = kAbsent;
  int values = kAbsent;
  int values_top = kAbsent;
  int bytecode_copy = kAbsent;  // which of them this thread runs, in a free-threaded build
  // A coroutine. Before 3.11 it points to its frame, which has the state.
  int coroutine_frame = kAbsent;
  int coroutine_state = kAbsent;
  int awaiting = kAbsent;  // no offset, but the value of that state
  // A code object.
  int file = kAbsent;
  int name = kAbsent;
  int flags = kAbsent;
  int local_count = kAbsent;
  int value_count = kAbsent;
  int first_line = kAbsent;
  int line_table = kAbsent;
  int first_traceable = kAbsent;
  int bytecode = kAbsent;
  int bytecode_copies = kAbsent;
  int first_copy = kAbsent;
  int function_name = kAbsent;  // in a function object
  // Any object, bytes and text.
  int type = kAbsent;
  int size = kAbsent;
  int bytes = kAbsent;
  int text_length = kAbsent;
  int text_state = kAbsent;
  int kind_bit = kAbsent;
  int compact_bit = kAbsent;
  int ascii_bit = kAbsent;
  int ascii_text = kAbsent;
  int wide_text = kAbsent;
  // A type, and the attributes of its instances.
  int type_name = kAbsent;
  int type_size = kAbsent;
  int type_dict_offset = kAbsent;
  int shared_keys = kAbsent;
  int managed_dict = kAbsent;
  int dict_keys = kAbsent;
  int dict_values = kAbsent;
  int first_value = kAbsent;
  int keys_size = kAbsent;
  int keys_kind = kAbsent;
  int keys_used = kAbsent;
  int keys_indices = kAbsent;
};

// All that differs between versions of CPython 3.
struct Layout {
  int minor = 0;
  bool free_threaded = false;
  Offsets at;
  // From 3.13 on, an interpreter states some offsets itself, at these places in _Py_DebugOffsets.
  std::vector<std::pair<int Offsets::*, int>> published;
};

const std::vector<Layout>& known_layouts();

}  // namespace gapscope::python
