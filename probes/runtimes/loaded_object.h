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

  // None is unloaded meanwhile.
  static void each(const auto& visit) {
    dl_iterate_phdr(
        [](dl_phdr_info* object, size_t, void* call) {
          (*static_cast<std::remove_reference_t<decltype(visit)>*>(call))(LoadedObject(*object));
          return 0;
        },
        const_cast<void*>(static_cast<const void*>(&visit)));
  }

  std::string_view path() const { return path_; }

  // What it exports under this name; null if nothing.
  std::span<char> symbol(std::string_view name) const;

  // Where it keeps the addresses of the functions that it calls in other libraries. Empty if that is read-only, or will
  // be once it has been loaded.
  std::span<void*> writable_call_slots() const;

 private:
  uintptr_t address_in(const ElfW(Dyn) & entry) const;
  explicit LoadedObject(const dl_phdr_info& object);
  static std::optional<LoadedObject> first(const auto& is_it);

  std::string_view path_;
  uintptr_t base_;
  const ElfW(Dyn) * dynamic_ = nullptr;
  uintptr_t writable_from_ = 0;  // the part of its last data segment that stays so
  uintptr_t writable_until_ = 0;
};

}  // namespace gapscope::runtimes
