#include "analyzers/report/words/quantities.h"

#include <fmt/core.h>

#include <charconv>
#include <cmath>
#include <map>
#include <span>

namespace gapscope {
namespace {

// `units` go up by factors of 1,000. The first is shown whole.
std::string scaled(double value, std::span<const std::string_view> units, int digits) {
  const double rounding = 1 + 0.5 * std::pow(10.0, -digits);
  size_t unit = 0;
  for (; unit + 1 < units.size() && std::abs(value) * rounding >= 1000; ++unit) value /= 1000;
  const int whole_digits = 1 + static_cast<int>(std::log10(std::max(1.0, std::abs(value) * rounding)));
  return fmt::format("{:.{}f} {}", value, unit == 0 ? 0 : std::max(0, digits - whole_digits), units[unit]);
}

}  // namespace

std::string duration_text(Ns duration, int digits) {
  static constexpr std::string_view kUnits[] = {"ns", "µs", "ms", "s"};
  return scaled(static_cast<double>(duration), kUnits, digits);
}

std::string bytes_text(double bytes) {
  static constexpr std::string_view kUnits[] = {"B", "kB", "MB", "GB", "TB"};
  return scaled(bytes, kUnits, 3);
}

std::string percent_text(double share) {
  if (share > 0 && share < 0.0005) return "<0.1%";
  const double size = std::abs(share);
  return fmt::format("{:.{}f}%", share * 100, size >= 0.0995 && (size < 0.99 || size >= 1) ? 0 : 1);
}

std::string number_text(int64_t number) {
  std::string text = std::to_string(number);
  for (auto at = std::ssize(text) - 3; at > (number < 0 ? 1 : 0); at -= 3) text.insert(at, ",");
  return text;
}

std::string count_text(int64_t count, std::string_view noun) {
  std::string word(noun);
  if (count != 1) {
    if (word.ends_with('y')) word.replace(word.size() - 1, 1, "ie");
    word += word.ends_with("ch") || word.ends_with("ss") ? "es" : "s";
  }
  return number_text(count) + " " + word;
}

std::string list_text(const std::vector<std::string>& items) {
  std::string text;
  for (size_t i = 0; i < items.size(); ++i) {
    if (i > 0) text += i + 1 == items.size() ? " and " : ", ";
    text += items[i];
  }
  return text;
}

std::optional<Ns> parse_duration(std::string_view text) {
  static const std::map<std::string_view, Ns> kUnits = {{"ns", 1},   {"us", kUs},    {"µs", kUs},
                                                        {"ms", kMs}, {"s", kSecond}, {"min", 60 * kSecond}};
  double value = 0;
  const auto [rest, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc()) return std::nullopt;
  text.remove_prefix(rest - text.data());
  if (text.starts_with(' ')) text.remove_prefix(1);
  if (text.empty() && value == 0) return 0;
  const auto unit = kUnits.find(text);
  if (unit == kUnits.end() || !(std::abs(value * unit->second) < kForever)) return std::nullopt;
  return std::llround(value * unit->second);
}

}  // namespace gapscope
