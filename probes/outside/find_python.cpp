#include "probes/outside/find_python.h"

#include <fmt/core.h>
#include <gelf.h>
#include <sys/stat.h>

#include <filesystem>

#include "probes/outside/descriptor.h"
#include "probes/outside/proc.h"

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

const PythonFinder::Symbols& PythonFinder::symbols_of(const std::string& path) {
  struct stat status {};
  const bool regular = stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode);
  const auto [entry, added] = by_file_.try_emplace({status.st_dev, status.st_ino});
  if (added && regular) {
    for_each_exported(Descriptor::for_reading(path),
                      [&, &symbols = entry->second](std::string_view name, uint64_t offset) {
                        if (name.starts_with("Py") || name == python::kRuntimeSymbol) symbols.emplace(name, offset);
                      });
  }
  return entry->second;
}

std::unique_ptr<python::Interpreter> PythonFinder::find(uint32_t pid, const python::NumberLine& number) {
  const std::string link = fmt::format("/proc/{}/exe", pid);
  std::error_code gone;
  const std::string program = std::filesystem::read_symlink(link, gone);
  for (const Mapping& mapping : mappings_of(pid)) {
    const std::string name = std::filesystem::path(mapping.path).filename();
    if (name.starts_with("libpypy"))
      throw python::UnknownInterpreter("the program runs PyPy, and gapscope reads CPython");
    if (mapping.offset != 0 || mapping.path.empty() || (mapping.path != program && !name.starts_with("libpython")))
      continue;
    // The link still opens a program that was replaced while it ran.
    const Symbols& symbols = symbols_of(mapping.path == program ? link : path_within(pid, mapping.path));
    if (!symbols.contains(python::kRuntimeSymbol)) continue;
    const auto address_of = [&](const char* symbol) {
      const auto found = symbols.find(symbol);
      return found != symbols.end() ? mapping.start + found->second : 0;
    };
    return python::Interpreter::attach(python::memory_of_process(static_cast<pid_t>(pid)), address_of, number);
  }
  return nullptr;
}

}  // namespace gapscope::outside
