#pragma once

#include <cstddef>
#include <optional>
#include <vector>

namespace gapscope {

// The value that stands far from all the others, if they agree among themselves. `noise` is a share.
std::optional<size_t> odd_value(const std::vector<double>& values, double noise);

}  // namespace gapscope
