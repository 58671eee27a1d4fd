#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace gapscope::supervisor {

// Times are in nanoseconds.
struct FlightSettings {
  int64_t threshold = 0;  // gaps at least this long are kept
  int64_t margin = 0;     // with this much before and after
};

struct Settings {
  std::vector<std::string> command;
  std::vector<uint32_t> running;  // in its place: the processes of a job that has no probes
  std::filesystem::path output;
  std::filesystem::path probe_folder;
  std::string version;
  std::string cupti;  // the library to use; empty to look for one
  int64_t delay = 0;
  std::optional<int64_t> duration;
  std::optional<FlightSettings> flight;
  std::optional<uint64_t> max_bytes;
  bool use_perf = true;
  bool with_source = true;                                // the text of the lines that stacks name
  std::function<void(const std::string& sentence)> tell;  // shows the user a message
};

}  // namespace gapscope::supervisor
