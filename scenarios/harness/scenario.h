// What a scenario declares, is given, and returns.
#pragma once

#include <map>
#include <stdexcept>
#include <string>
#include <vector>

namespace gapscope::scenario {

// A whole number within a range, one of some choices, or else any text.
struct Option {
  std::string name;
  std::string initial;
  std::string help;
  int min = 0;
  int max = 0;
  std::vector<std::string> choices;
};

struct Variant {
  std::string name;
  std::string help;
  const char* variable = nullptr;  // an environment variable to set to 1 before the driver starts
};

struct Settings {
  std::string variant;
  double seconds = 0;
  std::map<std::string, std::string> options;  // already checked against their Option

  const std::string& text(const std::string& name) const { return options.at(name); }
  int number(const std::string& name) const { return std::stoi(text(name)); }
};

struct Figure {
  std::string key;  // ends in its unit
  std::string label;
  double value = 0;
  std::string unit;
};
using Figures = std::vector<Figure>;

struct Scenario {
  std::string name;
  std::string summary;
  std::vector<Variant> variants;  // the first has the fault
  std::string fixed;              // the variant that --fixed runs
  double seconds = 1;
  std::vector<Option> options;
  Figures (*run)(const Settings&) = nullptr;
};

class WrongResult : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

inline void expect(bool holds, const char* otherwise) {
  if (!holds) throw WrongResult(otherwise);
}

// Each is defined in the file of its name.
Scenario alloc_churn();
Scenario atomics();
Scenario copy_overlap();
Scenario cpu_contention();
Scenario file_flush();
Scenario gather();
Scenario gc_pause();
Scenario launch_bound();
Scenario sync_wait();
Scenario timer_tick();
Scenario tiny_copies();

}  // namespace gapscope::scenario
