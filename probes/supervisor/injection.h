#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace gapscope::supervisor {

struct Injection {
  std::map<std::string, std::string> variables;  // to set for the program
  std::vector<std::string> notes;                // what will not be recorded, and why
};

// LD_PRELOAD splits at both.
inline bool can_be_preloaded(const std::filesystem::path& path) {
  return path.native().find_first_of(" :") == std::string::npos;
}

// How to load the probes into a program that would inherit our environment. Another tool's hooks are left in place.
Injection plan_injection(const std::filesystem::path& probe_folder, const std::string& channel_path);

}  // namespace gapscope::supervisor
