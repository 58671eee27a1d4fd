// Whose code a Python frame is.
#pragma once

#include <string>
#include <string_view>

namespace gapscope {

// The file as an import finds it, such as "torch/serialization.py"; empty if it is the program's own.
std::string_view library_path(std::string_view file);

// What the tables of tasks and advice know a frame by: "torch/serialization.py:save" or "<built-in function sleep>".
// Empty for the program's own, whose names mean nothing to us.
std::string python_label(std::string_view file, std::string_view function);

}  // namespace gapscope
