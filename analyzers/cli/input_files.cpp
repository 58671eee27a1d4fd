#include "analyzers/cli/input_files.h"

#include <algorithm>
#include <cstring>
#include <set>

#include "analyzers/render/json/content.h"
#include "collectors/load/load.h"
#include "collectors/support/error.h"

namespace gapscope {
namespace {

namespace fs = std::filesystem;

Files traces_in(const fs::path& folder) {
  std::error_code error;
  const std::set<fs::path> entries(fs::directory_iterator(folder, error), {});
  if (error) throw FileError(folder, error.message());
  Files files;
  for (const fs::path& file : entries) {
    // nsys leaves its export beside the report.
    const bool exported =
        file.extension() == ".nsys-rep" && entries.contains(fs::path(file).replace_extension(".sqlite"));
    const bool hidden = file.filename().string().starts_with('.');
    if (exported || hidden || !fs::is_regular_file(file, error) || !may_be_trace(file)) continue;
    if (const Content content = content_of(file); content != Content::kSurvey && content != Content::kComparison)
      files.push_back(file);
  }
  if (files.empty())
    throw FileError(folder, "is a folder with no traces or reports in it; unpack any .xz or .zip first");
  // A rank that died early must not just vanish from the job.
  for (const fs::path& file : entries) {
    const bool like_a_trace = file.has_extension() && file.extension() == files.front().extension();
    if (like_a_trace && fs::is_regular_file(file, error) && fs::is_empty(file, error))
      throw FileError(file, "is empty");
  }
  // rank2 comes before rank10.
  std::sort(files.begin(), files.end(),
            [](const auto& a, const auto& b) { return strverscmp(a.c_str(), b.c_str()) < 0; });
  return files;
}

}  // namespace

Files files_named(const std::vector<std::string>& operands) {
  Files files;
  for (const std::string& operand : operands) {
    std::error_code missing;
    const Files named = fs::is_directory(operand, missing) ? traces_in(operand) : Files{operand};
    files.insert(files.end(), named.begin(), named.end());
  }
  std::set<fs::path> seen;
  for (const fs::path& file : files) {
    if (!seen.insert(fs::absolute(file).lexically_normal()).second) throw FileError(file, "is named twice");
  }
  return files;
}

bool is_saved_report(const fs::path& file) { return content_of(file) == Content::kReport; }

}  // namespace gapscope
