#include <fmt/core.h>

#include <cstdio>
#include <exception>
#include <new>
#include <string_view>

#include "analyzers/cli/commands.h"
#include "analyzers/report/words/terminal.h"
#include "collectors/support/error.h"

namespace gapscope {
namespace {

struct Command {
  std::string_view name;
  int (*run)(const Arguments&);
  std::string_view summary;
};

constexpr Command kCommands[] = {
    {"analyze", run_analyze, "find a trace's gaps, their causes and their fixes"},
    {"record", run_record, "run a program and record what holds its GPU up"},
    {"watch", run_watch, "run a program cheaply, and speak up when it slows or hangs"},
    {"inspect", run_inspect, "look at a job that is already running, or stuck"},
    {"compare", run_compare, "what differs between runs or machines, and why"},
    {"probe", run_probe, "this machine's facts, latencies and bandwidths"},
    {"explain", run_explain, "what a cause means, and how to fix it"},
};

void print_usage(std::FILE* stream) {
  fmt::print(stream, "gapscope tells you why your GPU sits idle.\n\nUsage: gapscope COMMAND [options]\n\n");
  for (const Command& command : kCommands) fmt::print(stream, "  {:<10}{}\n", command.name, command.summary);
  fmt::print(stream,
             "\nTo begin:\n"
             "  gapscope record --analyze -- python train.py\n"
             "  gapscope inspect PID\n"
             "  gapscope analyze run.nsys-rep\n\n"
             "'gapscope COMMAND --help' lists a command's options; 'gapscope --version' prints the version.\n"
             "Exit status: 0 done; 1 a gate that you asked for failed; 2 bad usage or unreadable input.\n");
}

int dispatch(const Arguments& arguments) {
  if (arguments.empty()) {
    print_usage(stderr);
    return 2;
  }
  const std::string& first = arguments.front();
  if (first == "help" && arguments.size() > 1) return dispatch({arguments[1], "--help"});
  if (first == "--help" || first == "-h" || first == "help") {
    print_usage(stdout);
    return 0;
  }
  if (first == "--version") {
    fmt::print("gapscope {}\n", GAPSCOPE_VERSION);
    return 0;
  }
  if (first == "record-block") return run_record_block({arguments.begin() + 1, arguments.end()});  // not for users
  for (const Command& command : kCommands) {
    if (command.name == first) return command.run({arguments.begin() + 1, arguments.end()});
  }
  throw UserError(fmt::format("there is no command '{}' (see 'gapscope --help')", first));
}

}  // namespace
}  // namespace gapscope

int main(int argc, char** argv) {
  try {
    return gapscope::dispatch({argv + 1, argv + argc});
  } catch (const std::bad_alloc&) {
    std::fputs("gapscope: out of memory\n", stderr);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "gapscope: %s\n", gapscope::printable(error.what()).c_str());
  }
  return 2;
}
