#pragma once

#include <optional>
#include <string_view>

#include "collectors/model/interval.h"

namespace gapscope {

// A decimal number, such as "-12.5" or "1.7e9", times 10 to the power `scale`, to the nearest whole number. It goes by
// the digits, since nanoseconds since 1970 do not fit a double. Nothing if it is no number or over kLargestClockTime.
std::optional<Ns> parse_scaled_decimal(std::string_view text, int scale);

}  // namespace gapscope
