#include "probes/runtimes/loaded_object.h"

#include <algorithm>

namespace gapscope::runtimes {
namespace {

std::span<const ElfW(Phdr)> segments_of(const dl_phdr_info& object) { return {object.dlpi_phdr, object.dlpi_phnum}; }

// Only its hash table tells how many symbols an object has. In GNU's, the last chain ends with the last symbol.
size_t count_by_gnu_hash(const uint32_t* table) {
  const uint32_t first_hashed = table[1];
  const std::span buckets(table + 4 + table[2] * (sizeof(ElfW(Addr)) / sizeof *table), table[0]);
  uint32_t last = std::ranges::max(buckets);
  if (last < first_hashed) return 0;
  for (const uint32_t* chains = buckets.data() + buckets.size(); (chains[last - first_hashed] & 1) == 0;) ++last;
  return last + 1;
}

}  // namespace

LoadedObject::LoadedObject(const dl_phdr_info& object) : path_(object.dlpi_name), base_(object.dlpi_addr) {
  for (const auto& segment : segments_of(object)) {
    if (segment.p_type == PT_DYNAMIC) dynamic_ = reinterpret_cast<const ElfW(Dyn)*>(base_ + segment.p_vaddr);
    const uintptr_t start = base_ + segment.p_vaddr;
    if (segment.p_type == PT_GNU_RELRO) writable_from_ = std::max(writable_from_, start + segment.p_memsz);
    if (segment.p_type == PT_LOAD && (segment.p_flags & PF_W) != 0) {
      writable_from_ = std::max(writable_from_, start);
      writable_until_ = start + segment.p_memsz;
    }
  }
}

std::optional<LoadedObject> LoadedObject::first(const auto& is_it) {
  std::optional<LoadedObject> found;
  auto visit = [&](const dl_phdr_info& object) {
    if (is_it(object)) found = LoadedObject(object);
    return found ? 1 : 0;
  };
  dl_iterate_phdr(
      [](dl_phdr_info* object, size_t, void* call) { return (*static_cast<decltype(visit)*>(call))(*object); }, &visit);
  return found;
}

std::optional<LoadedObject> LoadedObject::holding(const void* address) {
  return first([&](const dl_phdr_info& object) {
    return std::ranges::any_of(segments_of(object), [&](const auto& segment) {
      return segment.p_type == PT_LOAD &&
             reinterpret_cast<uintptr_t>(address) - object.dlpi_addr - segment.p_vaddr < segment.p_memsz;
    });
  });
}

std::optional<LoadedObject> LoadedObject::named(std::string_view ending) {
  return first([&](const dl_phdr_info& object) { return std::string_view(object.dlpi_name).ends_with(ending); });
}

// The loader has made it absolute, unless the section is read-only.
uintptr_t LoadedObject::address_in(const ElfW(Dyn) & entry) const {
  return entry.d_un.d_ptr < base_ ? base_ + entry.d_un.d_ptr : entry.d_un.d_ptr;
}

// On x86-64 and aarch64, three words of the loader's are followed by one for each of the linkage table's relocations.
std::span<void*> LoadedObject::writable_call_slots() const {
  uintptr_t first = 0;
  size_t count = 0;
  for (const ElfW(Dyn)* entry = dynamic_; entry != nullptr && entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == DT_PLTGOT) first = address_in(*entry) + 3 * sizeof(void*);
    if (entry->d_tag == DT_PLTRELSZ) count = entry->d_un.d_val / sizeof(ElfW(Rela));
  }
  if (first < writable_from_ || first + count * sizeof(void*) > writable_until_ || first == 0) return {};
  return {reinterpret_cast<void**>(first), count};
}

std::span<char> LoadedObject::symbol(std::string_view name) const {
  const ElfW(Sym)* symbols = nullptr;
  const char* names = nullptr;
  size_t count = 0;
  for (const ElfW(Dyn)* entry = dynamic_; entry != nullptr && entry->d_tag != DT_NULL; ++entry) {
    const uintptr_t address = address_in(*entry);
    if (entry->d_tag == DT_SYMTAB) symbols = reinterpret_cast<const ElfW(Sym)*>(address);
    if (entry->d_tag == DT_STRTAB) names = reinterpret_cast<const char*>(address);
    if (entry->d_tag == DT_HASH) count = reinterpret_cast<const uint32_t*>(address)[1];
    if (entry->d_tag == DT_GNU_HASH) count = count_by_gnu_hash(reinterpret_cast<const uint32_t*>(address));
  }
  for (size_t i = 0; symbols != nullptr && names != nullptr && i < count; ++i) {
    if (symbols[i].st_shndx != SHN_UNDEF && name == names + symbols[i].st_name)
      return {reinterpret_cast<char*>(base_ + symbols[i].st_value), symbols[i].st_size};
  }
  return {};
}

}  // namespace gapscope::runtimes
