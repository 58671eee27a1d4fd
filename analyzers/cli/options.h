#pragma once

#include <boost/program_options.hpp>
#include <optional>
#include <string>
#include <vector>

#include "analyzers/cli/commands.h"
#include "collectors/model/interval.h"

namespace gapscope {

namespace po = boost::program_options;

// One command's options and its --help.
class CommandOptions {
 public:
  // `about` stands between the usage line and the options, `examples` after them.
  CommandOptions(std::string command, std::string usage, std::string about, std::string examples);

  po::options_description_easy_init add() { return described_.add_options(); }

  // Returns false if it printed the help. Throws UserError on bad usage.
  bool parse(const Arguments& arguments);

  // The arguments that are not options, and all those after "--".
  const std::vector<std::string>& operands() const { return operands_; }

  bool has(const std::string& name) const { return values_.count(name) > 0 && !values_[name].defaulted(); }

  template <typename T>
  std::optional<T> get(const std::string& name) const {
    if (values_.count(name) == 0) return std::nullopt;
    return values_[name].as<T>();
  }

  // The value of a string option that holds a time with its unit.
  std::optional<Ns> duration(const std::string& name) const;

  [[noreturn]] void fail(const std::string& why) const;

 private:
  std::string command_;
  std::string usage_;
  std::string about_;
  std::string examples_;
  po::options_description described_{"Options", 110, 76};
  po::variables_map values_;
  std::vector<std::string> operands_;
};

// An option's value, with the name that --help shows for it.
template <typename T = std::string>
po::typed_value<T>* value_named(const char* name) {
  return po::value<T>()->value_name(name);
}

}  // namespace gapscope
