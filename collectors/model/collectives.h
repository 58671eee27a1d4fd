#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace gapscope {

// "AllReduce" for "ncclDevKernel_AllReduce_Sum_f32_RING_LL"; nothing for a kernel that is no collective.
std::optional<std::string> collective_named(std::string_view kernel);

}  // namespace gapscope
