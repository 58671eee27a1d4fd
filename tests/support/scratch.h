#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "collectors/support/subprocess.h"

namespace gapscope::testing {

// A folder that is removed with this object.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch();

  std::string path(const std::string& name = "") const { return folder_ / name; }
  // These return the new file's path.
  std::string write(const std::string& name, const std::string& content) const;
  std::string unpack(const std::string& xz_file_in_project) const;

 private:
  std::filesystem::path folder_;
};

std::string read_file(const std::filesystem::path& path);

// Runs the built gapscope, with extra NAME=VALUE variables.
ProgramResult run_gapscope(const std::vector<std::string>& arguments, const std::vector<std::string>& variables = {});

}  // namespace gapscope::testing
