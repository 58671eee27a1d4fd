#include "analyzers/cli/options.h"

#include <fmt/core.h>

#include <iostream>

#include "analyzers/report/words/quantities.h"
#include "collectors/support/error.h"

namespace gapscope {

CommandOptions::CommandOptions(std::string command, std::string usage, std::string about, std::string examples)
    : command_(std::move(command)),
      usage_(std::move(usage)),
      about_(std::move(about)),
      examples_(std::move(examples)) {}

bool CommandOptions::parse(const Arguments& arguments) {
  add()("help,h", "show this help");
  try {
    // Abbreviations would become a promise that every new option breaks.
    const int style = po::command_line_style::default_style & ~po::command_line_style::allow_guessing;
    const auto parsed = po::command_line_parser(arguments).options(described_).style(style).run();
    operands_ = po::collect_unrecognized(parsed.options, po::include_positional);
    po::store(parsed, values_);
    po::notify(values_);
  } catch (const po::error& error) {
    const bool lacks_separator =
        usage_.find(" -- ") != std::string::npos && std::count(arguments.begin(), arguments.end(), "--") == 0;
    fail(error.what() + std::string(lacks_separator ? "; put -- before the program and its own options" : ""));
  }
  if (!has("help")) return true;
  std::cout << "Usage: gapscope " << command_ << " " << usage_ << "\n\n"
            << about_ << "\n\n"
            << described_ << "\nExamples:\n"
            << examples_ << "\n";
  return false;
}

std::optional<Ns> CommandOptions::duration(const std::string& name) const {
  const auto text = get<std::string>(name);
  if (!text) return std::nullopt;
  const auto value = parse_duration(*text);
  if (!value)
    fail(fmt::format("--{} takes a time with its unit, such as 2min, 1.5s, 200ms or 50us, not '{}'", name, *text));
  return value;
}

void CommandOptions::fail(const std::string& why) const {
  throw UserError(fmt::format("{} (see 'gapscope {} --help')", why, command_));
}

}  // namespace gapscope
