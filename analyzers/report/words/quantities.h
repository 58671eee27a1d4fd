// Numbers as people read and type them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "collectors/model/interval.h"

namespace gapscope {

std::string duration_text(Ns duration, int digits = 3);        // "211 ms", "4.20 s"
std::string percent_text(double share);                        // "6.3%"
std::string bytes_text(double bytes);                          // "4.19 MB"
std::string number_text(int64_t number);                       // "20,498"
std::string count_text(int64_t count, std::string_view noun);  // "1 gap", "8 gaps", "2 copies"
std::string list_text(const std::vector<std::string>& items);  // "a, b and c"

// part / whole, or 0 if there is no whole.
constexpr double share_of(double part, double whole) { return whole > 0 ? part / whole : 0; }

// Reads "1.5s", "200 ms", "50us" or "0". Any other bare number is refused, since its unit would be a guess.
std::optional<Ns> parse_duration(std::string_view text);

}  // namespace gapscope
