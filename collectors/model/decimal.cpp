#include "collectors/model/decimal.h"

#include <charconv>

#include "collectors/model/origin.h"

namespace gapscope {
namespace {

std::string_view take_digits(std::string_view& text) {
  size_t count = 0;
  while (count < text.size() && text[count] >= '0' && text[count] <= '9') ++count;
  const std::string_view digits = text.substr(0, count);
  text.remove_prefix(count);
  return digits;
}

bool take_char(std::string_view& text, char c) {
  const bool found = text.starts_with(c);
  if (found) text.remove_prefix(1);
  return found;
}

}  // namespace

std::optional<Ns> parse_scaled_decimal(std::string_view text, int scale) {
  const bool negative = take_char(text, '-');
  if (!negative) take_char(text, '+');
  const std::string_view whole = take_digits(text);
  const std::string_view fraction = take_char(text, '.') ? take_digits(text) : "";
  if (whole.empty() && fraction.empty()) return std::nullopt;
  if (take_char(text, 'e') || take_char(text, 'E')) {
    take_char(text, '+');
    int8_t exponent = 0;
    const auto [rest, error] = std::from_chars(text.begin(), text.end(), exponent);
    if (error != std::errc()) return std::nullopt;
    text = {rest, text.end()};
    scale += exponent;
  }
  if (!text.empty()) return std::nullopt;

  const auto digit = [&](size_t i) {
    return i < whole.size()                     ? whole[i] - '0'
           : i - whole.size() < fraction.size() ? fraction[i - whole.size()] - '0'
                                                : 0;
  };
  const ptrdiff_t kept = std::ssize(whole) + scale;
  Ns value = 0;
  for (ptrdiff_t i = 0; i < kept; ++i) {
    if (value >= kLargestClockTime / 10) return std::nullopt;
    value = value * 10 + digit(i);
  }
  if (kept >= 0 && digit(kept) >= 5) ++value;
  return negative ? -value : value;
}

}  // namespace gapscope
