#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace gapscope {

struct StackFrame {
  std::string function;
  std::string file;  // of the source or, where that is not known, of the binary
  std::optional<int64_t> line;
  std::string language;  // "python" or "native"
};

// A thread, and what it was doing.
struct Actor {
  int64_t pid = 0;
  int64_t tid = 0;  // 0 for one that is known only from a log
  std::string thread;
  std::string call;
  std::string function;  // the innermost of the program's own
  std::string location;  // the line of it that was being run, as file:line
  std::string path;
  std::string source;             // the text of that line
  std::vector<StackFrame> stack;  // innermost first
};

}  // namespace gapscope
