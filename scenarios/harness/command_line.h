#pragma once

#include <optional>
#include <string>
#include <vector>

#include "scenarios/harness/scenario.h"

namespace gapscope::scenario {

struct Request {
  Settings settings;
  bool json = false;
  std::string output;  // empty for standard output
};

// Reads the arguments after the scenario's name. Gives nothing if it printed the help; throws on bad usage.
std::optional<Request> read_arguments(const Scenario& scenario, const std::vector<std::string>& arguments);

}  // namespace gapscope::scenario
