// Reading the small text files of /proc and /sys. A missing file reads as empty.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "probes/machine/facts.h"

namespace gapscope::machine {

std::vector<std::string> lines_of(const std::filesystem::path& file);
std::string first_line(const std::filesystem::path& file);
std::vector<std::string> split(const std::string& text, char separator);

// The value in the first line of the form "key: value" or "key=value".
std::string value_of(const std::filesystem::path& file, std::string_view key);

// The integer that the text begins with.
std::optional<int64_t> leading_integer(std::string_view text);

// The number that is word `index` of the text, counting from 0; 0 if there is none.
uint64_t number_at(std::string_view text, size_t index);

// The same, counting from behind the word `key` at the start of a line.
uint64_t number_after(std::string_view text, std::string_view key, size_t index = 0);

// "madvise" for "always [madvise] never".
std::string selected_choice(const std::string& choices);

// The numbers of a list such as "0-3,8".
std::vector<int> expand_list(const std::string& list);

// These add nothing if the text is empty, or is no number.
void add_text(Facts& facts, const std::string& key, const std::string& text);
void add_integer(Facts& facts, const std::string& key, const std::string& text, int64_t scale = 1);

}  // namespace gapscope::machine
