#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <iostream>
#include <nlohmann/json.hpp>

#include "probes/machine/gpu/resources.h"
#include "scenarios/harness/command_line.h"

namespace gapscope::scenario {
namespace {

constexpr int kFiguresSchema = 1;

constexpr const char* kUsage =
    "gapscope-scenario reproduces a classic GPU stall, and its fix, on this machine.\n\n"
    "Usage: gapscope-scenario NAME [--fixed] [options]\n"
    "       gapscope-scenario NAME --help    its variants and options\n"
    "       gapscope-scenario --list         the scenarios\n\n"
    "Example:\n"
    "  nsys profile -o run gapscope-scenario file-flush\n"
    "  gapscope analyze run.nsys-rep\n\n"
    "Exit status: 0 done; 1 the GPU's results were wrong; 2 bad usage or no GPU.\n";

std::vector<Scenario> all_scenarios() {
  return {file_flush(), gc_pause(),     tiny_copies(),  gather(),      sync_wait(),     timer_tick(),
          atomics(),    copy_overlap(), launch_bound(), alloc_churn(), cpu_contention()};
}

std::string figures_text(const Scenario& scenario, const Settings& settings, const cudaDeviceProp& device,
                         const Figures& figures) {
  std::string text = fmt::format("{} ({}) on {}, ECC {}: results checked\n", scenario.name, settings.variant,
                                 device.name, device.ECCEnabled != 0 ? "on" : "off");
  for (const Figure& figure : figures) {
    const bool whole = figure.value == std::floor(figure.value) || std::abs(figure.value) >= 100;
    text += fmt::format("  {:<36}{:>10.{}f}{}\n", figure.label, figure.value, whole ? 0 : 2,
                        figure.unit.empty() ? "" : " " + figure.unit);
  }
  return text;
}

std::string figures_json(const Scenario& scenario, const Settings& settings, const cudaDeviceProp& device,
                         const Figures& figures) {
  using Json = nlohmann::ordered_json;
  Json json = {{"schema", kFiguresSchema},
               {"scenario", scenario.name},
               {"variant", settings.variant},
               {"options", Json::object()},
               {"machine", {{"gpu_name", device.name}, {"ecc_enabled", device.ECCEnabled != 0}}}};
  for (const Option& option : scenario.options) {
    json["options"][option.name] =
        option.max > 0 ? Json(settings.number(option.name)) : Json(settings.text(option.name));
  }
  for (const Figure& figure : figures) json["figures"][figure.key] = figure.value;
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

void run_scenario(const Scenario& scenario, const Request& request) {
  // The driver reads these as it starts. Lazy loading would open every scenario with a stall of its own.
  setenv("CUDA_MODULE_LOADING", "EAGER", 0);
  for (const Variant& variant : scenario.variants) {
    if (variant.name == request.settings.variant && variant.variable != nullptr) setenv(variant.variable, "1", 1);
  }
  if (const std::string why = gpu::why_no_gpu(); !why.empty()) throw std::runtime_error("no GPU to run on: " + why);

  std::ofstream file;
  if (!request.output.empty()) file.open(request.output);
  std::ostream& out = request.output.empty() ? std::cout : file;
  if (out) {
    const Figures figures = scenario.run(request.settings);
    cudaDeviceProp device{};
    gpu::check(cudaGetDeviceProperties(&device, 0));
    out << (request.json ? figures_json : figures_text)(scenario, request.settings, device, figures) << std::flush;
  }
  if (!out) throw std::runtime_error(fmt::format("cannot write the figures: {}", std::strerror(errno)));
}

int dispatch(const std::vector<std::string>& arguments) {
  if (arguments.empty() || arguments[0] == "--help" || arguments[0] == "-h") {
    (arguments.empty() ? std::cerr : std::cout) << kUsage;
    return arguments.empty() ? 2 : 0;
  }
  const std::vector<Scenario> scenarios = all_scenarios();
  if (arguments[0] == "--list") {
    for (const Scenario& scenario : scenarios) fmt::print("{:<16}{}\n", scenario.name, scenario.summary);
    return 0;
  }
  const auto found =
      std::find_if(scenarios.begin(), scenarios.end(), [&](const Scenario& each) { return each.name == arguments[0]; });
  if (found == scenarios.end()) {
    throw std::runtime_error(fmt::format("there is no scenario {:?} (see 'gapscope-scenario --list')", arguments[0]));
  }
  if (const auto request = read_arguments(*found, {arguments.begin() + 1, arguments.end()})) {
    run_scenario(*found, *request);
  }
  return 0;
}

}  // namespace
}  // namespace gapscope::scenario

int main(int argc, char** argv) {
  try {
    return gapscope::scenario::dispatch({argv + 1, argv + argc});
  } catch (const gapscope::scenario::WrongResult& error) {
    std::cerr << "gapscope-scenario: wrong result: " << error.what() << "\n";
    return 1;
  } catch (const std::exception& error) {
    std::cerr << "gapscope-scenario: " << error.what() << "\n";
    return 2;
  }
}
