#pragma once

#include <string>
#include <string_view>

namespace gapscope {

// The name as it is, if it is no mangled C++ name.
std::string demangled(const std::string& name);

// "scale" for "void ns::scale<float>(float*)" or its mangled form. That is the name that Nsight Systems exports, so
// runs can be compared across formats.
std::string short_kernel_name(std::string_view name);

}  // namespace gapscope
