#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

#include "analyzers/cli/options.h"
#include "analyzers/report/words/terminal.h"

namespace gapscope {

// By --format, else by the ending of --output, else "text". The name is not checked.
std::string format_asked_for(const CommandOptions& options);

// Where a command's result goes: standard output, or a file that is written whole or not at all.
class Output {
 public:
  // Fails at once, before any long work, if `file` is one of `inputs`, holds a trace or cannot be written.
  Output(const std::optional<std::string>& file, const std::vector<std::string>& inputs);

  TerminalStyle style() const;
  void write(const std::function<void(std::ostream&)>& render) const;

 private:
  std::filesystem::path file_;  // empty for standard output
};

}  // namespace gapscope
