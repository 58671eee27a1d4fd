#pragma once

#include "probes/outside/exported_symbols.h"
#include "probes/python/interpreter.h"

namespace gapscope::outside {

// Null if the process has no CPython running, or not yet. Throws python::UnknownInterpreter.
std::unique_ptr<python::Interpreter> find_python(uint32_t pid, ExportedSymbols& symbols,
                                                 const python::NumberLine& number);

}  // namespace gapscope::outside
