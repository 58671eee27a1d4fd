#include "collectors/model/symbols.h"

#include <cxxabi.h>

#include <cstdlib>
#include <memory>

namespace gapscope {

std::string demangled(const std::string& name) {
  constexpr size_t kLongestMangled = 4096;  // the demangler recurses once for each level of nesting
  if (!name.starts_with("_Z") || name.size() > kLongestMangled) return name;
  const std::unique_ptr<char, void (*)(void*)> plain(abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr),
                                                     std::free);
  return plain ? plain.get() : name;
}

std::string short_kernel_name(std::string_view name) {
  constexpr std::string_view kAnonymous = "(anonymous namespace)";
  std::string full = demangled(std::string(name));
  size_t end = full.find_first_of("<(");
  while (end != std::string::npos && full.compare(end, kAnonymous.size(), kAnonymous) == 0) {
    end = full.find_first_of("<(", end + 1);
  }
  // A return type can have template arguments too; a name with no signature is whole as it is.
  if (end == std::string::npos || end == 0) return full;
  if (const size_t type_end = full.find(">::type ", end); full.starts_with("std::enable_if<") && type_end < 512) {
    return short_kernel_name(std::string_view(full).substr(type_end + 8, 512));
  }
  const size_t start = full.find_last_of(": ", end - 1) + 1;
  return start < end ? full.substr(start, end - start) : full;
}

}  // namespace gapscope
