#include <fmt/core.h>

#include <set>

#include "analyzers/render/html/page_data.h"
#include "analyzers/report/words/terminal.h"

namespace gapscope::html {
namespace {

constexpr size_t kLongestRunName = 24;
constexpr size_t kLetters = 26;
constexpr std::string_view kBetweenWords = "/._- ";

bool are_usable(const std::vector<std::string>& names) {
  const auto fits = [](const std::string& name) { return !name.empty() && display_width(name) <= kLongestRunName; };
  return std::ranges::all_of(names, fits) && std::set(names.begin(), names.end()).size() == names.size();
}

// Each label without the words that all of them begin with, and those that all of them end with.
std::vector<std::string> differing_words(std::vector<std::string> labels) {
  const auto strip = [&](const auto& word_of, const auto& remove) {
    for (;;) {
      const std::string word = word_of(labels.front());
      if (word.empty() || !std::ranges::all_of(labels, [&](const auto& label) { return word_of(label) == word; }))
        return;
      for (std::string& label : labels) remove(label, word.size());
    }
  };
  strip([](const std::string& label) { return label.substr(0, label.find_first_of(kBetweenWords) + 1); },
        [](std::string& label, size_t size) { label.erase(0, size); });
  strip(
      [](const std::string& label) { return label.substr(std::min(label.find_last_of(kBetweenWords), label.size())); },
      [](std::string& label, size_t size) { label.erase(label.size() - size); });
  return labels;
}

}  // namespace

// The labels themselves; or the words in which they differ, if those are no bare numbers; or else "Run A" and so on.
std::vector<std::string> short_run_names(const std::vector<std::string>& labels) {
  if (are_usable(labels)) return labels;
  std::vector<std::string> names = differing_words(labels);
  const auto is_number = [](const std::string& name) { return name.find_first_not_of("0123456789._-") == name.npos; };
  if (are_usable(names) && std::ranges::none_of(names, is_number)) return names;
  for (size_t i = 0; i < names.size(); ++i)
    names[i] =
        names.size() <= kLetters ? fmt::format("Run {}", static_cast<char>('A' + i)) : fmt::format("Run {}", i + 1);
  return names;
}

}  // namespace gapscope::html
