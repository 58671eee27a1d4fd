#include "probes/python/line_table.h"

#include <algorithm>

namespace gapscope::python {
namespace {

uint32_t as_line(int64_t line) { return line > 0 && line < INT32_MAX ? static_cast<uint32_t>(line) : 0; }

// 3.9: pairs of steps in the bytecode and in lines, each of which takes effect where it arrives.
uint32_t from_steps(std::string_view table, int64_t line, uint64_t offset) {
  for (uint64_t i = 0, reached = 0; i + 1 < table.size(); i += 2) {
    reached += static_cast<uint8_t>(table[i]);
    if (reached > offset) break;
    line += static_cast<int8_t>(table[i + 1]);
  }
  return as_line(line);
}

// 3.10: pairs of a stretch's length and its step in lines.
std::optional<uint32_t> from_stretches(std::string_view table, int64_t line, uint64_t offset) {
  for (uint64_t i = 0, reached = 0; i + 1 < table.size(); i += 2) {
    const auto step = static_cast<int8_t>(table[i + 1]);
    const bool has_line = step != INT8_MIN;
    line += has_line ? step : 0;
    reached += static_cast<uint8_t>(table[i]);
    if (reached > offset) return has_line ? as_line(line) : 0;
  }
  return std::nullopt;
}

// In groups of six bits, with the sign in the lowest.
int64_t signed_number(std::string_view bytes) {
  constexpr size_t kMostGroups = 6;
  uint64_t value = 0;
  for (size_t i = 0; i < std::min(bytes.size(), kMostGroups); ++i) {
    value |= static_cast<uint64_t>(bytes[i] & 0x3f) << (6 * i);
    if ((bytes[i] & 0x40) == 0) break;
  }
  const auto size = static_cast<int64_t>(value / 2);
  return value % 2 != 0 ? -size : size;
}

// From 3.11 on: entries whose first byte alone has the top bit, and holds their form and their length in instructions.
std::optional<uint32_t> from_locations(std::string_view table, int64_t line, uint64_t offset) {
  enum Form { kSameLine = 10, kTwoLinesOn = 12, kNoColumns = 13, kLong = 14, kNoLine = 15 };
  for (uint64_t i = 0, reached = 0; i < table.size(); ++i) {
    if ((table[i] & 0x80) == 0) continue;
    const int form = table[i] >> 3 & 0xf;
    if (form >= kSameLine && form <= kTwoLinesOn) line += form - kSameLine;
    if (form == kNoColumns || form == kLong) line += signed_number(table.substr(i + 1));
    reached += 2 * ((table[i] & 7) + 1);
    if (reached > offset) return form != kNoLine ? as_line(line) : 0;
  }
  return std::nullopt;
}

}  // namespace

std::optional<uint32_t> line_at(int minor, std::string_view table, int first_line, uint64_t offset) {
  if (minor < 10) return from_steps(table, first_line, offset);
  return minor == 10 ? from_stretches(table, first_line, offset) : from_locations(table, first_line, offset);
}

}  // namespace gapscope::python
