#include "probes/outside/find_python.h"

#include <filesystem>

namespace gapscope::outside {

std::unique_ptr<python::Interpreter> find_python(uint32_t pid, ExportedSymbols& symbols,
                                                 const python::NumberLine& number) {
  const std::string program = program_of(pid);
  for (const Mapping& mapping : mappings_of(pid)) {
    const std::string name = std::filesystem::path(mapping.path).filename();
    if (name.starts_with("libpypy"))
      throw python::UnknownInterpreter("the program runs PyPy, and gapscope reads CPython");
    if (mapping.offset != 0 || mapping.path.empty() || (mapping.path != program && !name.starts_with("libpython")))
      continue;
    const auto address_of = [&](const char* symbol) { return symbols.address_of(pid, mapping, symbol); };
    if (address_of(python::kRuntimeSymbol) != 0)
      return python::Interpreter::attach(python::memory_of_process(static_cast<pid_t>(pid)), address_of, number);
  }
  return nullptr;
}

}  // namespace gapscope::outside
