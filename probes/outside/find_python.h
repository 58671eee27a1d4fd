#pragma once

#include <map>

#include "probes/python/interpreter.h"

namespace gapscope::outside {

// Finds CPython in other processes, by the symbols that even a stripped build exports.
class PythonFinder {
 public:
  // Null if the process has none running, or not yet. Throws python::UnknownInterpreter.
  std::unique_ptr<python::Interpreter> find(uint32_t pid, const python::NumberLine& number);

 private:
  // As offsets from where the file's first byte is mapped.
  using Symbols = std::map<std::string, uint64_t, std::less<>>;

  const Symbols& symbols_of(const std::string& path);

  std::map<std::pair<uint64_t, uint64_t>, Symbols> by_file_;  // device and inode
};

}  // namespace gapscope::outside
