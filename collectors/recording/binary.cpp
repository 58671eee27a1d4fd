#include "collectors/recording/binary.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <fmt/core.h>

#include <algorithm>

#include "collectors/model/symbols.h"

namespace gapscope::recording {
namespace {

template <typename T>
using Malloced = std::unique_ptr<T, decltype([](T* memory) { std::free(memory); })>;

// By build id only: the standard search may ask a debuginfod server.
constexpr Dwfl_Callbacks kLocalFiles{.find_debuginfo = dwfl_build_id_find_debuginfo};

std::string location_text(const char* file, uint64_t line) {
  return file != nullptr && line > 0 ? fmt::format("{}:{}", file, line) : "";
}

std::string name_of(Dwarf_Die& function) {
  Dwarf_Attribute attribute;
  const char* name = dwarf_formstring(dwarf_attr_integrate(&function, DW_AT_linkage_name, &attribute));
  if (name == nullptr) name = dwarf_diename(&function);
  return name != nullptr ? demangled(name) : "";
}

// An inlined lambda has no name but operator(), so it goes by the function that it is written in.
std::string inlined_name(Dwarf_Die& inlined) {
  std::string name = name_of(inlined);
  if (name != "operator()") return name;
  Dwarf_Attribute attribute;
  Dwarf_Die origin;
  Dwarf_Die* found = nullptr;
  const bool defined = dwarf_formref_die(dwarf_attr(&inlined, DW_AT_abstract_origin, &attribute), &origin) != nullptr;
  const int count = defined ? dwarf_getscopes_die(&origin, &found) : 0;
  const Malloced<Dwarf_Die> scopes(count > 0 ? found : nullptr);
  for (int i = 1; i < count; ++i) {
    if (dwarf_tag(&found[i]) != DW_TAG_subprogram) continue;
    if (name = name_of(found[i]); name != "operator()") return name;
  }
  return "lambda";
}

std::string call_site_of(Dwarf_Die& inlined, Dwarf_Die& unit) {
  Dwarf_Attribute attribute;
  Dwarf_Word file = 0;
  Dwarf_Word line = 0;
  Dwarf_Files* files = nullptr;
  if (dwarf_formudata(dwarf_attr(&inlined, DW_AT_call_file, &attribute), &file) != 0 ||
      dwarf_formudata(dwarf_attr(&inlined, DW_AT_call_line, &attribute), &line) != 0 ||
      dwarf_getsrcfiles(&unit, &files, nullptr) != 0) {
    return "";
  }
  return location_text(dwarf_filesrc(files, file, nullptr, nullptr), line);
}

// The lexical scopes around an address, innermost first.
std::vector<Dwarf_Die> scopes_at(Dwarf_Die& unit, Dwarf_Addr address) {
  Dwarf_Die* found = nullptr;
  if (dwarf_getscopes(&unit, address, &found) <= 0) return {};
  const Malloced<Dwarf_Die> logical(found);
  // Those lead from an inlined function to where it is defined; these, to where it was inlined.
  const int count = dwarf_getscopes_die(logical.get(), &found);
  if (count <= 0) return {};
  const Malloced<Dwarf_Die> physical(found);
  return {found, found + count};
}

// The standard library's inline functions are not the line that a user can change.
bool is_system_header(const std::string& location) {
  return location.starts_with("/usr/include/") || location.find("/include/c++/") != std::string::npos;
}

}  // namespace

Binary::Binary(const std::string& path) : session_(dwfl_begin(&kLocalFiles), dwfl_end) {
  module_ = dwfl_report_elf(session_.get(), path.c_str(), path.c_str(), -1, 0, true);
  dwfl_report_end(session_.get(), nullptr, nullptr);
  GElf_Addr bias = 0;
  Elf* elf = module_ != nullptr ? dwfl_module_getelf(module_, &bias) : nullptr;
  if (elf == nullptr) return;
  GElf_Phdr header;
  for (int i = 0; gelf_getphdr(elf, i, &header) != nullptr; ++i) {
    if (header.p_type == PT_LOAD) segments_.push_back({header.p_offset, header.p_filesz, header.p_vaddr + bias});
  }
  const int count = dwfl_module_getsymtab(module_);
  for (int i = 0; i < count; ++i) {
    GElf_Sym symbol;
    GElf_Addr address = 0;
    const char* name = dwfl_module_getsym_info(module_, i, &symbol, &address, nullptr, nullptr, nullptr);
    if (name != nullptr && GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_size > 0) {
      functions_.push_back({address, address + symbol.st_size, name});
    }
  }
  std::ranges::stable_sort(functions_, {}, &Function::start);
}

std::string Binary::function_at(uint64_t address) const {
  const auto after = std::ranges::upper_bound(functions_, address, {}, &Function::start);
  if (after == functions_.begin() || address >= std::prev(after)->end) return "";
  const std::string name = std::prev(after)->name;
  return demangled(name.substr(0, name.find_first_of("@.")));  // without a version, or the compiler's .cold and .part
}

std::vector<SourceFrame> Binary::frames_at(uint64_t file_offset) const {
  const auto segment =
      std::ranges::find_if(segments_, [&](const Segment& s) { return file_offset - s.offset < s.size; });
  if (segment == segments_.end()) return {};
  const uint64_t address = file_offset - segment->offset + segment->address;

  int line = 0;
  Dwfl_Line* row = dwfl_module_getsrc(module_, address);
  const char* file = row != nullptr ? dwfl_lineinfo(row, nullptr, &line, nullptr, nullptr, nullptr) : nullptr;
  std::string location = location_text(file, static_cast<uint64_t>(line));

  std::vector<SourceFrame> frames;
  Dwarf_Addr bias = 0;
  if (Dwarf_Die* unit = dwfl_module_addrdie(module_, address, &bias)) {
    for (Dwarf_Die& scope : scopes_at(*unit, address - bias)) {
      if (dwarf_tag(&scope) != DW_TAG_inlined_subroutine) continue;
      if (!is_system_header(location)) frames.push_back({inlined_name(scope), location});
      location = call_site_of(scope, *unit);
    }
  }
  SourceFrame outermost{function_at(address), location};
  if (!outermost.function.empty() || !location.empty()) frames.push_back(std::move(outermost));
  return frames;
}

}  // namespace gapscope::recording
