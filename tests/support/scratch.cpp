#include "tests/support/scratch.h"

#include <cstdlib>
#include <fstream>
#include <sstream>

namespace gapscope::testing {

Scratch::Scratch() {
  std::string pattern = std::filesystem::temp_directory_path() / "gapscope-test-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot create " + pattern);
  folder_ = pattern;
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

std::string Scratch::write(const std::string& name, const std::string& content) const {
  std::filesystem::create_directories((folder_ / name).parent_path());
  std::ofstream(path(name), std::ios::binary) << content;
  return path(name);
}

std::string Scratch::unpack(const std::string& xz_file_in_project) const {
  const auto packed = std::filesystem::path(GAPSCOPE_SOURCE_DIR) / xz_file_in_project;
  const auto result = run_program({"xz", "-dc", packed});
  if (result.exit_code != 0) throw std::runtime_error(result.err);
  return write(packed.stem(), result.out);
}

std::string read_file(const std::filesystem::path& path) {
  std::ostringstream content;
  content << std::ifstream(path, std::ios::binary).rdbuf();
  return content.str();
}

ProgramResult run_gapscope(const std::vector<std::string>& arguments, const std::vector<std::string>& variables) {
  std::vector<std::string> command = {"env"};
  command.insert(command.end(), variables.begin(), variables.end());
  command.emplace_back(GAPSCOPE_BIN_DIR "/gapscope");
  command.insert(command.end(), arguments.begin(), arguments.end());
  return run_program(command);
}

}  // namespace gapscope::testing
