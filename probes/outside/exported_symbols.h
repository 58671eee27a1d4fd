#pragma once

#include <map>
#include <string>
#include <string_view>

#include "probes/outside/proc.h"

namespace gapscope::outside {

// Finds CPython's symbols, and `environ`, in other processes. Even a stripped binary exports them.
class ExportedSymbols {
 public:
  // 0 if the binary has none of that name. `mapping` is that of its first byte.
  uint64_t address_of(uint32_t pid, const Mapping& mapping, std::string_view name);

 private:
  using Offsets = std::map<std::string, uint64_t, std::less<>>;

  std::map<std::pair<uint64_t, uint64_t>, Offsets> by_file_;  // device and inode
};

// The path of the program that the process runs, as its mappings spell it.
std::string program_of(uint32_t pid);

}  // namespace gapscope::outside
