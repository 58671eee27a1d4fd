#include "probes/format/source_files.h"

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>
#include <fstream>

#include "probes/format/file.h"

namespace gapscope::rec {

std::string SourceFiles::line_of(const std::string& path, uint32_t line, uint64_t loaded) {
  constexpr size_t kMostFiles = 32;
  constexpr uint64_t kLargestFile = 4 << 20;
  constexpr size_t kLongestLine = 400;
  const Module now = describe_module(0, path);
  if (now.size == 0 || now.size > kLargestFile || now.changed > loaded) return "";
  auto file = std::ranges::find(recent_, path, &File::path);
  if (file == recent_.end()) {
    recent_.resize(std::min(recent_.size(), kMostFiles - 1));
    file = recent_.insert(recent_.begin(), {path});
    std::ifstream stream(path);
    for (std::string text; std::getline(stream, text);)
      file->lines.push_back(boost::trim_copy(text).substr(0, kLongestLine));
  }
  return line - size_t{1} < file->lines.size() ? file->lines[line - 1] : "";
}

}  // namespace gapscope::rec
