#include "probes/outside/exported_symbols.h"

#include <gelf.h>
#include <sys/stat.h>

#include <filesystem>
#include <functional>
#include <memory>

#include "probes/outside/descriptor.h"

namespace gapscope::outside {
namespace {

uint64_t lowest_address_of(Elf* elf) {
  GElf_Phdr header;
  for (int i = 0; gelf_getphdr(elf, i, &header) != nullptr; ++i) {
    if (header.p_type == PT_LOAD) return header.p_vaddr - header.p_offset;
  }
  return 0;
}

void for_each_exported(const Descriptor& file,
                       const std::function<void(std::string_view name, uint64_t offset)>& visit) {
  elf_version(EV_CURRENT);
  const std::unique_ptr<Elf, int (*)(Elf*)> elf(elf_begin(file.get(), ELF_C_READ, nullptr), elf_end);
  const uint64_t lowest = lowest_address_of(elf.get());
  GElf_Shdr header;
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf.get(), section)) != nullptr;) {
    if (gelf_getshdr(section, &header) == nullptr || header.sh_type != SHT_DYNSYM) continue;
    Elf_Data* data = elf_getdata(section, nullptr);
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(data, i, &symbol) != nullptr; ++i) {
      const char* name = elf_strptr(elf.get(), header.sh_link, symbol.st_name);
      if (name != nullptr && symbol.st_shndx != SHN_UNDEF) visit(name, symbol.st_value - lowest);
    }
  }
}

}  // namespace

std::string program_of(uint32_t pid) {
  std::error_code gone;
  return std::filesystem::read_symlink(task_file(pid, pid, "exe"), gone);
}

uint64_t ExportedSymbols::address_of(uint32_t pid, const Mapping& mapping, std::string_view name) {
  // The link still opens a program that was replaced while it ran.
  const std::string path =
      mapping.path == program_of(pid) ? task_file(pid, pid, "exe") : path_within(pid, mapping.path);
  struct stat status {};
  const bool regular = stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode);
  const auto [entry, added] = by_file_.try_emplace({status.st_dev, status.st_ino});
  Offsets& offsets = entry->second;
  if (added && regular) {
    for_each_exported(Descriptor::for_reading(path), [&](std::string_view symbol, uint64_t offset) {
      if (symbol.starts_with("Py") || symbol.starts_with("_PyRuntime") || symbol == "environ")
        offsets.emplace(symbol, offset);
    });
  }
  const auto found = offsets.find(name);
  return found != offsets.end() ? mapping.start + found->second : 0;
}

}  // namespace gapscope::outside
