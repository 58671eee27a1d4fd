#pragma once

#include <cstdint>

namespace gapscope {

// More than half.
constexpr bool is_most_of(int64_t part, int64_t whole) { return part > whole - part; }

}  // namespace gapscope
