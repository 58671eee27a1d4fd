#include "analyzers/cli/output.h"

#include <strings.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <fstream>
#include <iostream>

#include "analyzers/render/json/content.h"
#include "collectors/load/load.h"
#include "collectors/support/error.h"

namespace gapscope {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void cannot_write(const fs::path& file) {
  throw FileError(file, std::string("cannot be written: ") + std::strerror(errno));
}

bool holds_a_trace(const fs::path& file) {
  if (!fs::is_regular_file(file) || access(file.c_str(), R_OK) != 0) return false;
  const Content content = content_of(file);
  if (content != Content::kNotJson) return content == Content::kTrace;
  // A blank line, "{}" and "[]" begin as a trace in JSON does, and are no loss.
  constexpr uintmax_t kLongestPlaceholder = 16;
  return may_be_trace(file) && fs::file_size(file) > kLongestPlaceholder;
}

// Devices and pipes cannot be replaced by renaming.
bool written_in_place(const fs::path& file) { return fs::exists(file) && !fs::is_regular_file(file); }

}  // namespace

std::string format_asked_for(const CommandOptions& options) {
  static constexpr std::pair<const char*, const char*> kEndings[] = {{".json", "json"},
                                                                     {".html", "html"},
                                                                     {".htm", "html"},
                                                                     {".csv", "csv"},
                                                                     {".pftrace", "perfetto"},
                                                                     {".perfetto", "perfetto"},
                                                                     {".perfetto-trace", "perfetto"}};
  if (const auto name = options.get<std::string>("format")) return *name;
  const auto ending = std::filesystem::path(options.get<std::string>("output").value_or("")).extension();
  for (const auto& [known, name] : kEndings) {
    if (strcasecmp(ending.c_str(), known) == 0) return name;
  }
  return "text";
}

Output::Output(const std::optional<std::string>& file, const std::vector<std::string>& inputs) {
  if (!file || *file == "-") return;
  file_ = *file;
  for (const auto& input : inputs) {
    std::error_code missing;
    if (fs::equivalent(file_, input, missing)) throw FileError(file_, "is also an input; name another output file");
  }
  if (file_.empty() || fs::is_directory(file_)) throw FileError(file_, "is not a file's name");
  if (holds_a_trace(file_))
    throw FileError(file_, "holds a trace, which a report would destroy; name another output file");
  if (!written_in_place(file_) && access(fs::absolute(file_).parent_path().c_str(), W_OK) != 0) cannot_write(file_);
}

TerminalStyle Output::style() const { return file_.empty() ? TerminalStyle::of(STDOUT_FILENO) : TerminalStyle{}; }

void Output::write(const std::function<void(std::ostream&)>& render) const {
  if (file_.empty()) {
    render(std::cout);
    if (!std::cout.flush()) cannot_write("standard output");
    return;
  }
  const bool in_place = written_in_place(file_);
  const fs::path target = in_place ? file_ : fs::weakly_canonical(file_);
  const fs::path draft = in_place ? target : fs::path(target.string() + ".part" + std::to_string(getpid()));
  try {
    std::ofstream stream(draft, std::ios::binary);
    render(stream);
    stream.close();
    if (!stream) cannot_write(file_);
    if (!in_place) fs::rename(draft, target);
  } catch (...) {
    if (!in_place) unlink(draft.c_str());
    throw;
  }
}

}  // namespace gapscope
