#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace gapscope {

// Takes one record off the front of `text`. It goes on over line ends that are within quotes. Nothing, and `text` stays
// as it is, if a quote is never closed.
std::optional<std::vector<std::string>> take_csv_record(std::string_view& text, char separator);

}  // namespace gapscope
