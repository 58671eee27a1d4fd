#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace gapscope {

struct ProgramResult {
  int exit_code = 0;  // 128 + the signal if one ended it
  std::string out;
  std::string err;
};

// Runs a program to its end, with no shell and no input. Throws UserError if it cannot start.
ProgramResult run_program(const std::vector<std::string>& arguments);

std::optional<std::filesystem::path> find_on_path(const std::string& program);

// The word as a POSIX shell must be given it, for commands that we print.
std::string shell_quoted(const std::string& word);

}  // namespace gapscope
