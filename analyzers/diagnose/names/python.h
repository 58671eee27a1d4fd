// Whose code a Python frame is.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace gapscope {

// Where the code of a Python frame comes from.
struct PythonOrigin {
  enum class Kind : uint8_t {
    kOwn,
    kInstalled,
    kNobody,  // the standard library, a built-in function, generated code, or the script that starts a package
  };
  Kind kind = Kind::kOwn;
  std::string_view path;  // as an import finds it, such as "torch/serialization.py"; empty for the program's own

  std::string_view package() const { return path.substr(0, path.find_first_of("/.")); }
};

PythonOrigin origin_of(std::string_view file);

// What the tables of tasks and advice know a frame by: "torch/serialization.py:save" or "<built-in function sleep>".
// Empty for the program's own, whose names mean nothing to us.
std::string python_label(std::string_view file, std::string_view function);

// A decorator's wrapper, or a __call__ that passes everything on. Its line says nothing about the work.
bool only_passes_on(std::string_view function, bool takes_any_arguments);

// A comprehension or a lambda, which goes by the function that it is written in.
constexpr bool is_nameless(std::string_view function) { return function.starts_with('<') && function != "<module>"; }

// The frames beneath this one are the parent's, as they stood when it forked.
bool begins_forked_process(std::string_view file, std::string_view function);

}  // namespace gapscope
