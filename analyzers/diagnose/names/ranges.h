// What operators, annotations, Python frames and logged events say, by name.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace gapscope {

// A range named "gapscope:CAUSE:LABEL" is a pause that the program marked itself (probes/markers).
constexpr std::string_view kMarkerPrefix = "gapscope:";

// Where ranges nest, the later of these wins: a file that a data loader reads is input, and so on.
enum class Task : uint8_t {
  kUntold,
  kThreadWait,
  kSleep,
  kFile,
  kReceive,
  kQueueWait,
  kPeerWait,  // a collective on the CPU
  kEmptyCache,
  kImport,
  kCheckpoint,
  kLoader,
  kCompile,
  kProfiler,
  kCollection,
};

// Only names that Python or a framework itself gives.
Task classify_range(std::string_view name);

// What a name of the program's own suggests, such as "saveCheckpoint" or "gc".
Task task_suggested_by(std::string_view name);

// An operator that the autograd engine runs.
bool is_backward_operator(std::string_view name);

constexpr bool is_builtin_frame(std::string_view name) { return name.starts_with("<built-in"); }

struct PythonPlace {
  std::string function;
  std::string location;  // "train.py:33"
};

// Of a frame such as "train.py(33): step", unless it is in the standard library or a well-known package.
std::optional<PythonPlace> own_python_place(std::string_view frame);

}  // namespace gapscope
