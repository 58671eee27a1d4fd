// Adds a function to gc.callbacks, through the stable ABI. It is native because a callback written in Python would
// swallow a KeyboardInterrupt that fell into it.
#include <cstdlib>

#include "probes/runtimes/hooks.h"
#include "probes/runtimes/runtimes.h"

namespace gapscope::runtimes {
namespace {

struct Object;

struct MethodDefinition {
  const char* name;
  Object* (*function)(Object* self, Object* arguments);
  int flags;
  const char* documentation;
};

struct Python {
  int (*Py_IsInitialized)();
  const char* (*Py_GetVersion)();
  void* (*PyGILState_GetThisThreadState)();
  int (*Py_AddPendingCall)(int (*)(void*), void*);
  Object* (*PyImport_ImportModule)(const char*);
  Object* (*PyObject_GetAttrString)(Object*, const char*);
  Object* (*PyCFunction_NewEx)(MethodDefinition*, Object*, Object*);
  int (*PyList_Append)(Object*, Object*);
  Object* (*PyTuple_GetItem)(Object*, ssize_t);
  Object* (*PyDict_GetItemString)(Object*, const char*);
  int (*PyUnicode_CompareWithASCIIString)(Object*, const char*);
  long (*PyLong_AsLong)(Object*);
  Object* (*Py_BuildValue)(const char*, ...);
  void (*Py_DecRef)(Object*);
  void (*PyErr_Clear)();
};

constexpr int64_t kShortestCollection = 20 * rec::kMicrosecond;

Python python;
rec::Channel* python_channel = nullptr;
int64_t python_collection_start = 0;  // one collection runs at a time
std::atomic<uintptr_t> runtime_state = 0;
std::atomic<size_t> runtime_state_size = 0;

bool find_python(const LoadedObject& interpreter) {
  bool all = true;
#define FIND(name) \
  all = all && (python.name = reinterpret_cast<decltype(python.name)>(interpreter.symbol(#name).data())) != nullptr
  FIND(Py_IsInitialized);
  FIND(Py_GetVersion);
  FIND(PyGILState_GetThisThreadState);
  FIND(Py_AddPendingCall);
  FIND(PyImport_ImportModule);
  FIND(PyObject_GetAttrString);
  FIND(PyCFunction_NewEx);
  FIND(PyList_Append);
  FIND(PyTuple_GetItem);
  FIND(PyDict_GetItemString);
  FIND(PyUnicode_CompareWithASCIIString);
  FIND(PyLong_AsLong);
  FIND(Py_BuildValue);
  FIND(Py_DecRef);
  FIND(PyErr_Clear);
#undef FIND
  return all;
}

// Called as callback(phase, info).
Object* on_python_collection(Object* /*self*/, Object* arguments) {
  Object* phase = python.PyTuple_GetItem(arguments, 0);
  Object* info = python.PyTuple_GetItem(arguments, 1);
  if (phase == nullptr || info == nullptr) return nullptr;
  if (silenced) return python.Py_BuildValue("");
  if (python.PyUnicode_CompareWithASCIIString(phase, "start") == 0) {
    python_collection_start = rec::clock_now();
  } else if (rec::clock_now() - python_collection_start >= kShortestCollection) {
    constexpr std::string_view kNames[] = {"Python, generation 0", "Python, generation 1", "Python, generation 2"};
    Object* generation = python.PyDict_GetItemString(info, "generation");
    const long number = generation != nullptr ? python.PyLong_AsLong(generation) : 2;
    write_collection(*python_channel, python_collection_start, rec::Hold::Why::kGilCollection,
                     kNames[std::clamp(number, 0L, 2L)]);
  }
  return python.Py_BuildValue("");
}

// The interpreter runs this between two bytecodes, with the GIL held.
int add_callback(void* /*unused*/) {
  constexpr int kTakesTuple = 1;
  static MethodDefinition method{"gapscope_gc_callback", on_python_collection, kTakesTuple, nullptr};
  Object* module = python.PyImport_ImportModule("gc");
  Object* callbacks = module != nullptr ? python.PyObject_GetAttrString(module, "callbacks") : nullptr;
  Object* function = callbacks != nullptr ? python.PyCFunction_NewEx(&method, nullptr, nullptr) : nullptr;
  if (function == nullptr || python.PyList_Append(callbacks, function) != 0) {
    python.PyErr_Clear();
    rec::write_note(*python_channel, "Python's collections are not recorded: its gc module could not be hooked.");
  }
  for (Object* object : {function, callbacks, module}) python.Py_DecRef(object);
  return 0;
}

// The GIL lies inside this structure, and no other condition variable does.
void find_runtime_state(const LoadedObject& interpreter) {
  // A program that is linked with libpython may have a copy of its own, which is then the one in use.
  std::span<char> state = LoadedObject::named("")->symbol("_PyRuntime");
  if (state.empty()) state = interpreter.symbol("_PyRuntime");
  runtime_state = reinterpret_cast<uintptr_t>(state.data());
  runtime_state_size = state.size();
}

}  // namespace

bool hook_cpython(rec::Channel& channel, const LoadedObject& caller) {
  if (!find_python(caller) || python.Py_IsInitialized() == 0) return false;
  const char* version = python.Py_GetVersion();
  if (version[0] != '3' || std::atoi(version + 2) < 9) {
    rec::write_note(channel, "Python's collections are not recorded: that needs CPython 3.9 or later.");
    return true;
  }
  if (python.PyGILState_GetThisThreadState() == nullptr) return false;
  python_channel = &channel;
  find_runtime_state(caller);
  return python.Py_AddPendingCall(add_callback, nullptr) == 0;
}

bool is_gil(const void* condition) {
  const size_t size = runtime_state_size.load();
  return reinterpret_cast<uintptr_t>(condition) - runtime_state.load() < size;
}

}  // namespace gapscope::runtimes
