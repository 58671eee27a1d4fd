#include <catch2/catch.hpp>

#include "collectors/model/trace_builder.h"

namespace gapscope::testing {

TEST_CASE("a Python call's stack has the calls around it, and equal stacks are one") {
  TraceBuilder builder;
  StackPool& stacks = builder.trace().stacks;
  const auto frame = [&](const char* name) {
    return Frame{.symbol = builder.intern(name), .language = Language::kPython};
  };
  const auto add_call = [&](const char* name, Ns start, Ns end) {
    builder.thread(1, 1).ranges.push_back(
        Range{{start, end}, {}, RangeKind::kPythonCall, stacks.intern(std::vector{frame(name)})});
  };
  add_call("load", 10, 20);
  add_call("main", 0, 100);
  add_call("load", 30, 40);
  add_call("load", 100, 110);
  const StackId nested = stacks.intern(std::vector{frame("load"), frame("main")});

  const Trace trace = std::move(builder).finish();
  const auto& ranges = trace.threads.at(0).ranges;
  CHECK(StackId{ranges[1].stack} == nested);
  CHECK(StackId{ranges[2].stack} == nested);
  CHECK(trace[ranges[3].stack].size() == 1);
  std::string names;
  for (const Frame& one : trace[nested]) names += trace[one.symbol] + " ";
  CHECK(names == "load main ");
}

}  // namespace gapscope::testing
