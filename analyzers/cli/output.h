#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

#include "analyzers/words/terminal.h"

namespace gapscope {

// Where a command's result goes: standard output, or a file that is written whole or not at all.
class Output {
 public:
  // Fails at once, before any long work, if `file` is one of `inputs` or cannot be written.
  Output(const std::optional<std::string>& file, const std::vector<std::string>& inputs);

  TerminalStyle style() const;
  bool is_terminal() const;
  void write(const std::function<void(std::ostream&)>& render) const;

 private:
  std::filesystem::path file_;  // empty for standard output
};

}  // namespace gapscope
