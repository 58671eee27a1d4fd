#pragma once

#include <link.h>

#include <optional>
#include <span>
#include <string_view>

namespace gapscope::runtimes {

// The program, or a library that it has loaded. Unlike dlsym, these functions allocate nothing and leave dlerror alone,
// so they may run inside any call of the program's.
class LoadedObject {
 public:
  static std::optional<LoadedObject> holding(const void* address);
  static std::optional<LoadedObject> named(std::string_view ending);

  std::string_view path() const { return path_; }

  // What it exports under this name; null if nothing.
  std::span<char> symbol(std::string_view name) const;

 private:
  explicit LoadedObject(const dl_phdr_info& object);
  static std::optional<LoadedObject> first(const auto& is_it);

  std::string_view path_;
  uintptr_t base_;
  const ElfW(Dyn) * dynamic_ = nullptr;
};

}  // namespace gapscope::runtimes
