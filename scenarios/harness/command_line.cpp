#include "scenarios/harness/command_line.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/program_options.hpp>
#include <charconv>
#include <iostream>

namespace gapscope::scenario {
namespace {

namespace po = boost::program_options;

constexpr double kMaxSeconds = 600;

void check_value(const Option& option, const std::string& value) {
  if (!option.choices.empty() && std::count(option.choices.begin(), option.choices.end(), value) == 0) {
    throw po::error(fmt::format("--{} takes one of {}, not {:?}", option.name, fmt::join(option.choices, ", "), value));
  }
  if (option.max == 0) return;
  int number = 0;
  const auto [end, error] = std::from_chars(value.data(), value.data() + value.size(), number);
  if (error != std::errc{} || *end != '\0' || number < option.min || number > option.max) {
    throw po::error(
        fmt::format("--{} takes a whole number from {} to {}, not {:?}", option.name, option.min, option.max, value));
  }
}

void describe(po::options_description& described, const Option& option, std::string& value) {
  const std::string kind = option.max > 0 ? "N" : "NAME";
  const std::string choices = option.choices.empty() ? "" : fmt::format(": {}", fmt::join(option.choices, ", "));
  described.add_options()(
      option.name.c_str(),
      po::value(&value)->default_value(option.initial)->value_name(kind)->notifier([option](const std::string& given) {
        check_value(option, given);
      }),
      (option.help + choices).c_str());
}

void print_help(const Scenario& scenario, const po::options_description& described) {
  std::cout << "Usage: gapscope-scenario " << scenario.name << " [--fixed | --variant NAME] [options]\n\n"
            << scenario.summary << "\n\nVariants:\n";
  for (const Variant& variant : scenario.variants) {
    std::cout << fmt::format("  {:<17}{}{}\n", variant.name, variant.help,
                             variant.name == scenario.fixed ? " (--fixed)" : "");
  }
  std::cout << "\n" << described;
}

std::optional<Request> parse(const Scenario& scenario, const std::vector<std::string>& arguments) {
  Request request;
  Settings& settings = request.settings;
  std::string format;
  Option variant{"variant", scenario.variants.front().name, "what to run"};
  for (const Variant& each : scenario.variants) variant.choices.push_back(each.name);

  po::options_description described("Options", 110, 70);
  described.add_options()("fixed", "run the version without the fault");
  describe(described, variant, settings.variant);
  for (const Option& option : scenario.options) describe(described, option, settings.options[option.name]);
  described.add_options()(
      "seconds",
      po::value(&settings.seconds)->default_value(scenario.seconds, fmt::to_string(scenario.seconds))->value_name("S"),
      "how long to run");
  describe(described, {.name = "format", .initial = "text", .help = "of the figures", .choices = {"text", "json"}},
           format);
  described.add_options()("output,o", po::value(&request.output)->value_name("FILE"), "write the figures to this file");
  described.add_options()("help,h", "show this help");

  po::variables_map given;
  const int style = po::command_line_style::default_style & ~po::command_line_style::allow_guessing;
  const po::positional_options_description none;
  po::store(po::command_line_parser(arguments).options(described).positional(none).style(style).run(), given);
  if (given.count("help") > 0) {
    print_help(scenario, described);
    return std::nullopt;
  }
  po::notify(given);
  if (given.count("fixed") > 0) {
    if (!given["variant"].defaulted()) throw po::error("--fixed is itself a variant: give it or --variant");
    settings.variant = scenario.fixed;
  }
  const bool in_range = settings.seconds > 0 && settings.seconds <= kMaxSeconds;
  if (!in_range) throw po::error(fmt::format("--seconds takes a number above 0 and up to {}", kMaxSeconds));
  request.json = format == "json";
  return request;
}

}  // namespace

std::optional<Request> read_arguments(const Scenario& scenario, const std::vector<std::string>& arguments) {
  try {
    return parse(scenario, arguments);
  } catch (const po::error& error) {
    throw std::runtime_error(fmt::format("{} (see 'gapscope-scenario {} --help')", error.what(), scenario.name));
  }
}

}  // namespace gapscope::scenario
