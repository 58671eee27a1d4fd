#include "probes/format/source_files.h"

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>
#include <fstream>
#include <span>

#include "probes/format/file.h"

namespace gapscope::rec {

namespace {

bool is_in_open_loop(std::span<const std::string> up_to_line) {
  size_t inside = std::string::npos;
  for (auto line = up_to_line.rbegin(); line != up_to_line.rend() && inside > 0; ++line) {
    const size_t indent = line->find_first_not_of(" \t\r");
    if (indent >= inside || (*line)[indent] == '#') continue;
    inside = indent;
    const std::string code = " " + line->substr(indent, line->find('#') - indent);
    const auto has = [&](const char* word) { return code.find(word) != std::string::npos; };
    if (code.starts_with(" while "))
      return !has("time") && !has("monotonic") && !has("perf_counter") && !has("deadline");
    if (has(" for ") || has(" def ")) break;
  }
  return false;
}

}  // namespace

SourceLine SourceFiles::line_of(const std::string& path, uint32_t line, uint64_t loaded) {
  constexpr size_t kMostFiles = 32;
  constexpr uint64_t kLargestFile = 4 << 20;
  constexpr size_t kLongestLine = 400;
  const Module now = describe_module(0, path);
  if (now.size == 0 || now.size > kLargestFile || now.changed > loaded) return {};
  auto file = std::ranges::find(recent_, path, &File::path);
  if (file == recent_.end()) {
    recent_.resize(std::min(recent_.size(), kMostFiles - 1));
    file = recent_.insert(recent_.begin(), {path});
    std::ifstream stream(path);
    for (std::string text; std::getline(stream, text);) file->lines.push_back(text.substr(0, kLongestLine));
  }
  if (line - size_t{1} >= file->lines.size()) return {};
  return {boost::trim_copy(file->lines[line - 1]), is_in_open_loop(std::span(file->lines).first(line))};
}

}  // namespace gapscope::rec
